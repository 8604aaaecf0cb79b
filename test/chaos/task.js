import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Home } from '../../dist/store/home.js';
import { runsOfTaskId } from '../../dist/store/task-lock.js';
import { check, quoted, reviewer, script } from '../world/scripts.js';

const ACTOR = fileURLToPath(new URL('actor.sh', import.meta.url));

/** What a task's programs and its user do, and how the run must end whatever is killed. */
export const PLOTS = {
  ship: { ends: 'shipped/verified', exitCode: 0 },
  merge: { ends: 'shipped/verified', exitCode: 0, config: { deliver: 'merge' } },
  repair: { ends: 'shipped/verified', exitCode: 0 },
  reject: { ends: 'rejected/checks_failed', exitCode: 30, config: { rounds: 1 } },
  stop: { ends: 'stopped/requested', exitCode: 130, stop: [] },
  force: { ends: 'stopped/forced', exitCode: 130, stop: ['--force'] },
  deadline: { ends: 'timed_out/deadline', exitCode: 124, config: { timeout: 12 } },
};

/** One task, and a user who sees it through with the command line. */
export class Task {
  /** The commands that are running now. */
  commands = new Set();
  /** The launch of each keeper that was killed. */
  killedKeepers = [];
  /** What commands that failed on their own had to say. */
  complaints = [];
  #folder;

  constructor(world, id, plot) {
    Object.assign(this, { world, id, plot, dir: world.path(id) });
    this.config = { timeout: 900, grace: 0.3, ...PLOTS[plot].config };
  }

  command(role) {
    return `exec bash ${quoted(ACTOR)} ${role} ${quoted(this.dir)} ${this.plot}`;
  }

  get runs() {
    return runsOfTaskId(new Home(this.world.env), this.id);
  }

  get folder() {
    this.#folder ??= this.runs[0];
    return this.#folder;
  }

  /** Where the run is now. Undefined before its admission and after its release. */
  get phase() {
    if (this.folder?.custody !== 'held') return undefined;
    const { phase } = this.folder.view();
    return phase === 'ended' ? 'announcing' : phase;
  }

  async play() {
    await mkdir(this.dir);
    const programs = {
      agent: script(this.command('coder')),
      checks: [check(this.command('check'))],
      reviewers: [reviewer('first', this.command('reviewer'))],
      on_outcome: this.command('hook'),
    };
    this.repo = await this.world.repo({ config: { ...this.config, ...programs } });
    const follow = () => (this.folder ? ['attach', this.id] : ['run', 'Write files.', '--id', this.id]);
    [this.followed, this.stopped] = await Promise.all([this.#insist(follow), this.#stopOnceWritten()]);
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
    return this.#insist(() => ['stop', this.id, ...stop]);
  }

  /** Runs a command again whenever it is killed, or gives up on a service that is killed as it starts. */
  async #insist(args) {
    while (this.complaints.length < 10) {
      // Detached, so that a Ctrl-C for the test does not stop the run.
      const command = this.world.gaffer([...args(), '--json'], { cwd: this.repo.dir, detached: true });
      this.commands.add(command);
      const { stdout, stderr, exitCode, isTerminated } = await command;
      this.commands.delete(command);
      if (isTerminated) continue;
      const run = stdout && JSON.parse(stdout);
      if (run.outcome) return { run, exitCode };
      this.complaints.push(stderr);
    }
    throw new Error(`The commands for ${this.id} keep failing:\n${this.complaints.at(-1)}`);
  }
}
