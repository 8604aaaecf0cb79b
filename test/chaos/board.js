import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quoted } from '../world/scripts.js';
import { Commands } from './commands.js';
import { configOf, Task } from './task.js';
import { User } from './user.js';

const NEEDS = { a: [], b: [], c: ['a'], d: [] };

/** A board whose tasks merge into main, while its user works in the checkout. */
export class Board {
  constructor(world, id, { random, sandbox }) {
    Object.assign(this, { world, id, random, sandbox, dir: world.path(id) });
    this.commands = new Commands(world, id);
    this.tasks = Object.keys(NEEDS).map((name) => {
      const task = new Task(world, `${id}-${name}`, 'board');
      return Object.assign(task, { dir: join(this.dir, task.id), commands: this.commands });
    });
  }

  async play() {
    const { world, id, dir, tasks, sandbox } = this;
    const plan = Object.entries(NEEDS).map(([name, needs]) => ({
      id: `${id}-${name}`,
      prompt: 'Write files.',
      needs: needs.map((other) => `${id}-${other}`),
    }));
    const repo = await world.repo({
      files: { 'board.yaml': JSON.stringify({ tasks: plan }), '.gitattributes': '*-committed filter=slow\n' },
      config: configOf('board', { dir, ledgers: `${quoted(dir)}/"$GAFFER_TASK_ID"`, sandbox }),
    });
    // So that a blow can fall between one file of a landing and the next.
    await repo.git('config', 'filter.slow.smudge', 'sleep 0.1; cat');
    for (const task of tasks) {
      task.repo = repo;
      await mkdir(task.dir, { recursive: true });
    }

    this.user = new User(repo, this.random);
    const over = new AbortController();
    const follow = () => {
      const board = tasks.find(({ folder }) => folder)?.folder.spec.board;
      return board ? ['attach', board.id] : ['board', 'board.yaml', '--base', 'main', '--jobs', '2'];
    };
    [this.followed] = await Promise.all([
      this.commands.insist(repo, follow, ({ endedAt }) => endedAt).finally(() => over.abort()),
      this.user.work(over.signal),
      ...tasks.map((task) => this.#watch(task, over.signal)),
    ]);
    for (const task of tasks) task.followed = { json: task.folder?.view(), exitCode: this.followed.exitCode };
  }

  async #watch(task, signal) {
    while (task.folder?.custody !== 'released' && !signal.aborted) await sleep(100);
    task.survivors = await task.strays();
  }
}
