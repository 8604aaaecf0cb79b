import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { namesIn } from '../../dist/files/records.js';
import { readExit } from '../../dist/process/launch.js';
import { shownAs } from '../../dist/store/contest.js';
import { Home } from '../../dist/store/home.js';
import { runsOfTaskId } from '../../dist/store/task-lock.js';
import { check, quoted, reviewer, script } from '../world/scripts.js';
import { Commands } from './commands.js';

const ACTOR = fileURLToPath(new URL('actor.sh', import.meta.url));

/** What a task's programs and its user do, and how the run must end whatever is killed. */
export const PLOTS = {
  ship: { ends: 'shipped/checked', exitCode: 0 },
  merge: { ends: 'shipped/checked', exitCode: 0, config: { deliver: 'merge' } },
  board: { ends: 'shipped/checked', exitCode: 0, config: { deliver: 'merge' } },
  rivals: { ends: 'shipped/checked', exitCode: 0, config: { deliver: 'merge' } },
  repair: { ends: 'shipped/checked', exitCode: 0, rounds: 2 },
  reject: { ends: 'rejected/checks_failed', exitCode: 30, config: { rounds: 1 } },
  stop: { ends: 'stopped/requested', exitCode: 130, stop: [] },
  force: { ends: 'stopped/forced', exitCode: 130, stop: ['--force'] },
  deadline: { ends: 'timed_out/deadline', exitCode: 124, config: { timeout: 12 } },
};

/** The gaffer.toml of a plot. `ledgers` is the shell's word for a task's own folder, which lies in `dir`. */
export function configOf(plot, { dir, ledgers = quoted(dir), sandbox }) {
  const command = (role) => `exec bash ${quoted(ACTOR)} ${role} ${ledgers} ${plot}`;
  return {
    timeout: 900,
    grace: 0.3,
    ...PLOTS[plot].config,
    agent: script(command('coder')),
    ...(plot === 'rivals' && { rivals: [script(command('coder'))], examiner: script(command('examiner')) }),
    checks: [check(command('check'))],
    reviewers: [reviewer('first', command('reviewer'))],
    on_outcome: command('hook'),
    ...(sandbox && { sandbox: { read: [ACTOR], write: [dir] } }),
  };
}

/** Where a run is now. Undefined before its admission and after its release. */
export function phaseOf(folder) {
  if (folder?.custody !== 'held' || !folder.has('spec')) return undefined;
  const { phase } = folder.view();
  const lander = phase === 'delivering' && namesIn(folder.path('landers')).at(-1);
  if (lander && !readExit(folder.path('landers', lander))) return 'landing';
  return phase === 'ended' ? 'announcing' : phase;
}

/** One task, and a user who sees it through with the command line. */
export class Task {
  /** The launch of each keeper that was killed. */
  killedKeepers = [];
  killedLanders = 0;
  #folder;

  constructor(world, id, plot, { sandbox } = {}) {
    Object.assign(this, { world, id, plot, dir: world.path(id), commands: new Commands(world, id) });
    this.config = configOf(plot, { dir: this.dir, sandbox });
  }

  get runs() {
    return runsOfTaskId(new Home(this.world.env), this.id);
  }

  get folder() {
    this.#folder ??= this.runs[0];
    const contest = this.#folder?.contest;
    // The blows fall on a rival while one is at work, and the audit is of the chosen one.
    const held = contest && [contest, ...contest.rivals].findLast(({ custody }) => custody === 'held');
    return held ?? (contest ? shownAs(contest) : this.#folder);
  }

  get phase() {
    return phaseOf(this.folder);
  }

  async play() {
    await mkdir(this.dir);
    this.repo = await this.world.repo({ config: this.config });
    const follow = () => (this.folder ? ['attach', this.id] : ['run', 'Write files.', '--id', this.id]);
    [this.followed, this.stopped] = await Promise.all([
      this.commands.insist(this.repo, follow),
      this.#stopOnceWritten(),
    ]);
    // Looked for at once: nothing may outlive the run by even a moment.
    this.survivors = await this.strays();
  }

  async strays() {
    const { stdout } = await this.world.exec('ps', ['-A', '-ww', '-o', 'pid=,args='], { lines: true });
    return stdout.filter((line) => line.includes(`${this.dir}/stray`) || line.includes(` coder ${this.dir} `));
  }

  /** What the task's programs have written down under one word. */
  async ledger(word) {
    const lines = (await readFile(join(this.dir, 'ledger'), 'utf8').catch(() => '')).split('\n');
    return lines.filter((line) => line.startsWith(`${word} `)).map((line) => line.slice(word.length + 1));
  }

  async #stopOnceWritten() {
    const { stop } = PLOTS[this.plot];
    if (!stop) return undefined;
    while ((await this.ledger('wrote')).length < 4 && !this.folder?.has('outcome')) await sleep(100);
    return this.commands.insist(this.repo, () => ['stop', this.id, ...stop]);
  }
}
