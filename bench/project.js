import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';
import { check, script } from '../test/world/scripts.js';
import { timed } from './timing.js';

const SCRIPT = fileURLToPath(new URL('script.sh', import.meta.url));

/** It takes next to no time, so that it hides none of Gaffer's. */
export const CHECK = 'grep -q export src/0/0.js';

export const EDIT = 'echo "export default 1;" > "src/$GAFFER_TASK_ID.js"';

export const coderTaking = (seconds) => `sleep ${seconds}; ${EDIT}`;

/** A repository, and the ways of doing tasks in it. Each answers with its milliseconds, and throws unless all shipped. */
export class Project {
  #tasks = 0;

  static async create(world, { coder, edit = EDIT, check: command = CHECK, files = 100, sources, jobs = 1, ...more }) {
    const config = { checks: [check(command)], ...more.config };
    const filler = Array.from({ length: files }, (_, n) => [
      `src/${Math.floor(n / 50)}/${n}.js`,
      `export const value${n} = ${n};\n`.repeat(40),
    ]);
    const repo = await world.repo({ files: {}, config: configOf(coder, jobs, config) });
    // Or git would begin to pack a large repository in the background, while it is measured.
    await repo.git('config', 'gc.auto', '0');
    await repo.commit({ ...Object.fromEntries(filler), ...sources });
    await repo.git('repack', '-adq');
    await world.client.up();
    return Object.assign(new Project(), {
      world,
      repo,
      coder,
      edit,
      command,
      jobs,
      config,
      work: world.path('script'),
    });
  }

  newId() {
    return `T-${++this.#tasks}`;
  }

  /** The id that the nth next task will get. */
  laterId(nth) {
    return `T-${this.#tasks + nth}`;
  }

  /** Makes a base whose baseline nobody remembers. */
  async advance() {
    await this.repo.git('commit', '--allow-empty', '--message', 'Advance');
  }

  /** One `gaffer run`, with the project's coder or another. */
  async gaffer(coder) {
    const config = this.world.path('config');
    await writeFile(config, stringify(configOf(coder ?? this.coder, this.jobs, this.config)));
    const args = ['run', 'Do the task.', '--id', this.newId(), '--config', config];
    const { ms, result } = await timed(() => this.repo.gaffer(...args));
    assert.match(result.stdout, /shipped/i, result.stdout + result.stderr);
    assert.equal(result.exitCode, 0);
    return ms;
  }

  /** One `gaffer board`. */
  async board(count) {
    return (await timed(() => this.runBoard(count))).ms;
  }

  /** The same, but it answers with the board. */
  async runBoard(count) {
    const file = `${this.world.path('board')}.yaml`;
    const tasks = Array.from({ length: count }, () => ({ id: this.newId(), prompt: 'Do the task.' }));
    await writeFile(file, JSON.stringify({ tasks }));
    const result = await this.repo.json('board', file, '--jobs', `${this.jobs}`);
    const others = result.tasks.filter(({ status }) => status !== 'shipped');
    assert.deepEqual({ tasks: result.tasks.length, others }, { tasks: count, others: [] });
    return result;
  }

  /** The shell script, under xargs. */
  async script(count = 1) {
    await mkdir(this.work, { recursive: true });
    const options = {
      cwd: this.repo.dir,
      env: { WORK: this.work, CODER: this.coder, CHECK: this.command },
      input: Array.from({ length: count }, () => this.newId()).join('\n'),
      reject: true,
    };
    return (await timed(() => this.world.exec('xargs', ['-n', '1', '-P', `${this.jobs}`, SCRIPT], options))).ms;
  }

  /** A few runs, so that the worker is polling and Node has compiled its code. */
  async warmUp(runs = 3) {
    for (let run = 0; run < runs; run++) await this.gaffer(this.edit);
  }
}

const configOf = (coder, jobs, more) => ({ agent: script(coder), check_jobs: jobs, ...more });
