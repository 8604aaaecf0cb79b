import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../files/package.js';
import { accept } from './commands/accept.js';
import { attach } from './commands/attach.js';
import { board } from './commands/board.js';
import { choose } from './commands/choose.js';
import { completion } from './commands/completion.js';
import { diff } from './commands/diff.js';
import { doctor } from './commands/doctor.js';
import { down } from './commands/down.js';
import { events } from './commands/events.js';
import { exam } from './commands/exam.js';
import { gc } from './commands/gc.js';
import { inbox } from './commands/inbox.js';
import { init } from './commands/init.js';
import { list } from './commands/list.js';
import { logs } from './commands/logs.js';
import { merge } from './commands/merge.js';
import { plan } from './commands/plan.js';
import { reconcile } from './commands/reconcile.js';
import { retry } from './commands/retry.js';
import { review } from './commands/review.js';
import { run } from './commands/run.js';
import { settle } from './commands/settle.js';
import { show } from './commands/show.js';
import { skill } from './commands/skill.js';
import { status } from './commands/status.js';
import { steer } from './commands/steer.js';
import { stop } from './commands/stop.js';
import { takeover } from './commands/takeover.js';
import { ui } from './commands/ui.js';
import { up } from './commands/up.js';
import { watch } from './commands/watch.js';
import { web } from './commands/web.js';
import { worker } from './commands/worker.js';
import { fail } from './failure.js';
import { guardOutput } from './output.js';
import { safe } from './render/text.js';

// Every command's file is loaded for --help, so each imports the client and its rendering only when it runs.
const GROUPS = {
  'Start work:': [run, plan, board, watch, review],
  'See how it goes:': [inbox, web, list, show, attach, logs, events, diff, exam, ui],
  'Step in:': [steer, stop, retry, accept, choose, takeover],
  'Land the work:': [merge, settle],
  'Set up:': [init, doctor, completion, skill],
  'Manage the service:': [up, down, status, reconcile, gc, worker],
};

const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));

const withHint = (error: string) =>
  error
    .replace(/too many arguments.*/, '$& Put text that has spaces in quotes.')
    .replace(/unknown option '.* .*'/, '$&. Put -- before text that begins with a dash.');

const program = new Command('gaffer')
  .description('Hand a task to a coding agent and walk away.')
  .version(version)
  .configureOutput({
    outputError: (message, write) => write(withHint(safe(message))),
  })
  .exitOverride()
  .addHelpText('after', '\nExample:\n  gaffer run "fix the date parser" --check "npm test"');

for (const [heading, commands] of Object.entries(GROUPS)) {
  for (const command of commands) program.addCommand(command.copyInheritedSettings(program).helpGroup(heading));
}

program.commandsGroup('Set up:').helpCommand('help [command]', "list a command's flags");

guardOutput();
void program.parseAsync().catch(fail);
