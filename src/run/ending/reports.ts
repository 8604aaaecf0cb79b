import { TurnReader } from '../../agents/turn.js';
import { findingsPage } from '../../domain/pages/findings.js';
import { summaryPage } from '../../domain/pages/summary.js';
import type { Run } from '../../domain/run.js';
import { FORMAT } from '../../domain/spec.js';
import { replaceFile } from '../../files/records.js';
import { readExit } from '../../process/launch.js';
import type { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';

/** Writes the pages that people read in a run's folder, and its manifest for programs. */
export async function writeReports(run: OpenRun, custody: Run['custody'] = run.folder.custody): Promise<void> {
  const words = await run.orWarn('output_unread', "The coder's last words could not be read", () => lastWords(run));
  const view = { ...run.folder.view(), custody };
  const launches = run.events.all().flatMap((event) => {
    if (event.type !== 'agent.started' && event.type !== 'command.started') return [];
    const role = event.type === 'agent.started' ? event.role : event.purpose;
    return { key: event.launch, role, name: event.name, round: event.round };
  });
  const files = {
    'summary.md': summaryPage(view, run.redact(words ?? '')),
    'findings.md': run.redact(
      findingsPage({ title: view.task.title, judgement: judgementOf(run, view.round), checks: view.checks }),
    ),
    'manifest.json': `${JSON.stringify({ format: FORMAT, ...view, launches }, null, 2)}\n`,
  };
  await Promise.all(Object.entries(files).map(([name, text]) => replaceFile(run.folder.path(name), text)));
}

function lastWords(run: OpenRun): string {
  const coders = run.events.of('agent.started').filter(({ role }) => role === 'coder');
  for (const { kind, launch } of coders.reverse()) {
    const dir = run.launchDir(launch);
    const reader = new TurnReader({ kind, args: [] }, dir);
    const exit = readExit(dir);
    const end = exit && reader.end(exit, 'coder');
    const words = (end?.result === 'completed' && end.answer) || reader.soFar().lastText;
    if (words.trim()) return words;
  }
  return '';
}
