// A person who does anything at all with some tasks' work, in any order, and what must hold whatever they do.
// Plain JavaScript without jest, so that the chaos test can play it too.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '../world/processes.js';
import { IDENTITY } from '../world/repo.js';
import { check, quoted, reviewer, script } from '../world/scripts.js';
import { GAFFER } from '../world/world.js';

const ACTOR = fileURLToPath(new URL('morning-actor.sh', import.meta.url));
const MOODS = ['good', 'good', 'good', 'good', 'red', 'ask', 'askred'];
/** The exit codes of a command that did its job, whatever came of the work. */
const HEEDED = [0, 30, 50];

export class Morning {
  /** What was done, for the message of a failure. */
  story = [];
  /** By task: the texts that a retry has accepted since its work was last discarded. */
  said = new Map();
  /** The tasks that the person has tried to discard since the latest audit. */
  givenUp = new Set();
  boards = [];
  /** The work as the latest look found it: each task's latest run. */
  work = [];
  running = new Set();
  #count = 0;
  #movesSeen = 0;

  constructor(world, id, random, { sandbox, gcAge = () => 0 } = {}) {
    Object.assign(this, { world, id, random, sandbox, gcAge, dir: world.path(id) });
  }

  async open() {
    await mkdir(this.dir);
    const command = (role) => `exec bash ${quoted(ACTOR)} ${role} ${quoted(join(this.dir, 'ledger'))}`;
    const config = {
      agent: script(command('coder')),
      checks: [check(command('check'))],
      reviewers: [reviewer('first', command('reviewer'))],
      rounds: 1,
      grace: 0.3,
      ...(this.sandbox && { sandbox: { read: [ACTOR], write: [this.dir] } }),
    };
    this.repo = await this.world.repo({ config });
    await this.act('board');
    return this;
  }

  #word(mood = this.random.pick(MOODS)) {
    return `say-${++this.#count}-${mood}`;
  }

  #some(...states) {
    const found = this.work.filter(({ state }) => states.length === 0 || states.includes(state));
    return found.length > 0 ? this.random.pick(found) : undefined;
  }

  /** What the person does with Gaffer. Each answers with nothing if there is nothing to do it to. */
  withGaffer = {
    run: () => {
      const flags = this.random.pick([[], [], ['--no-squash'], ['--deliver', 'merge']]);
      return this.#gaffer('run', this.#word(), '--id', `${this.id}-${this.#count}`, ...flags);
    },
    board: async () => {
      const task = (mood, ...needs) => ({ prompt: this.#word(mood), id: `${this.id}-${this.#count}`, needs });
      const first = task('good');
      const second = task(undefined, first.id);
      const file = join(this.dir, `${first.id}.json`);
      await writeFile(file, JSON.stringify({ tasks: [first, second, task('good', second.id)] }));
      const { json } = await this.#gaffer('board', file);
      if (json) this.boards.push(json.id);
      return true;
    },
    // From any of the task's runs, as from a stale tab.
    retry: () => this.#retry(this.#some(), (task) => this.runs.filter((run) => run.task.id === task.id)),
    answer: () => this.#retry(this.#some('question')),
    carryOn: () => this.boards.length > 0 && this.#gaffer('retry', this.random.pick(this.boards)),
    discard: (run = this.#some()) => {
      this.said.delete(run?.task.id);
      this.givenUp.add(run?.task.id);
      return run && this.#gaffer('settle', run.id, '--discard');
    },
    merge: () => {
      const names = [this.#some(), this.#some('ready', 'question')].flatMap((run) => run?.id ?? []);
      return names.length > 0 && this.#gaffer('merge', ...names, ...this.random.pick([[], ['--no-squash']]));
    },
    mergeBoard: () => this.boards.length > 0 && this.#gaffer('merge', this.random.pick(this.boards)),
    gc: () => this.#gaffer('gc', '--older-than', `${this.gcAge()}`),
  };

  /** What the person does with git. What conflicts, or meets a lock, is given up. */
  byHand = {
    mergeByHand: async (run = this.#some('ready', 'stale')) => {
      if (!run) return false;
      const isSquash = !this.random.below(3);
      const { failed } = await this.#git('merge', isSquash ? '--squash' : '--no-edit', run.commit);
      if (failed || (isSquash && (await this.#git('commit', '--no-edit')).failed)) await this.#giveUp();
      return true;
    },
    revert: async () => {
      const [commit, , merged] = this.random.pick(await this.#line()).split(' ');
      if ((await this.#git('revert', '--no-edit', ...(merged ? ['-m', '1'] : []), commit)).failed) await this.#giveUp();
      return true;
    },
    reset: async () => (await this.#line()).length > 1 && this.#git('reset', '--hard', 'HEAD~'),
    commitPrivate: async () => {
      const name = `private-${++this.#count}`;
      await this.repo.write({ [name]: name });
      await this.#git('add', name);
      return (await this.#git('commit', '--message', 'Private')).failed ? this.#giveUp() : true;
    },
    amend: async () => {
      if ((await this.#line()).length < 2) return false;
      await this.#git('rm', '--ignore-unmatch', 'private-*');
      const { failed } = await this.#git('commit', '--amend', '--allow-empty', '--no-edit');
      return failed ? this.#giveUp() : true;
    },
  };

  async act(name) {
    const done = await (this.withGaffer[name] ?? this.byHand[name])();
    if (done && this.byHand[name]) this.story.push(name);
    return Boolean(done);
  }

  /** Pastes the `next` of one item in the inbox into a shell. Answers with what went wrong. */
  async followNext() {
    if (this.inbox.length === 0) return [];
    const { next, runId } = this.random.pick(this.inbox);
    const line = next.replace(/'(your answer|what to do differently)'/, this.#word('good'));
    const before = (await this.world.client.list({ repo: this.repo.dir, limit: 1 }))[0].id;
    const { exitCode, stderr, isTerminated } = await this.#gaffer(...line.split(' ').slice(1));
    await this.look();
    if (isTerminated || /Temporal|service/.test(exitCode === 1 ? stderr : '')) return [];
    const hasMoved = this.runs[0].id !== before || !this.inbox.some((it) => it.runId === runId && it.next === next);
    return HEEDED.includes(exitCode) && hasMoved ? [] : [`"${line}" exited ${exitCode} and did nothing: ${stderr}`];
  }

  /** Waits until nothing is running, and reads every view. */
  async look() {
    const { client } = this.world;
    const list = () => client.list({ repo: this.repo.dir, limit: Infinity });
    const ownBoards = async () => (await client.listBoards()).filter(({ repo }) => repo === this.repo.dir);
    await eventually(
      async () => {
        const live = [...(await ownBoards()).filter(({ phase }) => phase !== 'ended')];
        live.push(...(await list()).filter(({ custody }) => custody !== 'released'));
        // Whoever follows work revives the service.
        if (live[0]) await this.#gaffer('attach', live[0].id);
        return live.length === 0;
      },
      { withinMs: 900_000 },
    );
    this.before = this.work;
    this.runs = await list();
    this.work = this.runs.filter(({ mode, supersededBy }) => mode === 'task' && !supersededBy);
    for (const { task, settlement } of this.work) if (settlement?.result === 'discarded') this.said.delete(task.id);
    this.inbox = (await client.inbox()).filter(({ repo }) => repo === this.repo.dir);
    this.boardViews = await ownBoards();
    this.boards = this.boardViews.map(({ id }) => id);
  }

  /** What git, the programs' ledger and Gaffer's views say, as of the latest look. */
  async evidence() {
    const { repo, work, before, runs, inbox } = this;
    const lines = async (...args) => (await repo.git(...args)).split('\n').filter(Boolean);
    const ledger = (await readFile(join(this.dir, 'ledger'), 'utf8').catch(() => '')).split('\n');
    const noted = (word) => ledger.flatMap((line) => (line.startsWith(`${word} `) ? line.split(' ')[1] : []));
    const log = (await lines('log', '--walk-reflogs', '--format=%H %T %gs', 'main')).map((line) => line.split(' '));
    const moves = [];
    for (const [at, [to, tree, by]] of log.entries()) {
      if (by !== 'gaffer:') continue;
      const [from] = log[at + 1];
      const added = await lines('diff', '--name-only', '--no-renames', '--diff-filter=A', from, to);
      moves.push({ tree, added, history: await lines('log', '--format=', '--name-only', `${from}..${to}`) });
    }
    const tasks = [];
    for (const { id, task, state, commit } of work) {
      const files = commit ? (await repo.filesAt(commit)).filter((file) => file.startsWith(`${task.id}.`)) : [];
      const isHeld = !commit || (await repo.git('for-each-ref', '--count=1', '--contains', commit)) !== '';
      const shown = [
        (await (await this.world.client.get(id)).status()).state,
        ...runs.filter((run) => run.task.id === task.id).map((run) => run.state),
        ...this.boardViews.flatMap((board) => board.tasks.filter((it) => it.id === task.id).map((it) => it.state)),
      ];
      const kinds = inbox.filter(({ taskId }) => taskId === task.id).map(({ kind }) => kind);
      tasks.push({ id: task.id, state, shown, kinds, files, isHeld, said: this.said.get(task.id) ?? [] });
    }
    const gone = [];
    for (const { task, state } of before.filter(({ task }) => !work.some((run) => run.task.id === task.id))) {
      // It may have been landed or given up while it was being collected.
      const landedSince = log.slice(0, log.length - this.#movesSeen).map(([tip]) => tip);
      const isOnMain = (await Promise.all(landedSince.map((tip) => repo.filesAt(tip))))
        .flat()
        .some((file) => file.startsWith(`${task.id}.`));
      gone.push({ id: task.id, state: this.givenUp.has(task.id) ? 'discarded' : isOnMain ? 'landed' : state });
    }
    this.givenUp.clear();
    this.#movesSeen = log.length;
    return {
      story: this.story,
      tasks,
      gone,
      main: await repo.filesAt('main'),
      moves,
      passed: noted('passed'),
      reviewed: noted('reviewed'),
    };
  }

  async #retry(run, choices = () => [run]) {
    if (!run) return false;
    const word = this.#word();
    const { json } = await this.#gaffer('retry', this.random.pick(choices(run.task)).id, word);
    if (json) this.said.set(run.task.id, [...(this.said.get(run.task.id) ?? []), word]);
    return true;
  }

  async #gaffer(...args) {
    // Detached, so that a Ctrl-C for the test does not stop the run.
    const command = this.world.exec(process.execPath, [GAFFER, ...args, '--json'], {
      cwd: this.repo.dir,
      detached: true,
    });
    this.running.add(command);
    const result = await command;
    this.running.delete(command);
    this.story.push(`gaffer ${args.join(' ')}: ${result.exitCode ?? 'killed'}`);
    return { ...result, json: !result.isTerminated && result.stdout && JSON.parse(result.stdout) };
  }

  #git(...args) {
    return this.world.exec('git', [...IDENTITY, ...args], { cwd: this.repo.dir });
  }

  #giveUp() {
    return eventually(async () => !(await this.#git('reset', '--hard')).failed);
  }

  /** The latest commits on main's own line, each with its parents. The first commit stands only where it is alone. */
  async #line() {
    const line = (await this.repo.git('rev-list', '--first-parent', '--parents', '-n4', 'main')).split('\n');
    return line.length < 4 ? line.map((entry) => (entry.includes(' ') ? entry : 'none')) : line.slice(0, 3);
  }
}

const WAITING = ['question', 'failed', 'stale', 'ready'];
const newest = (files) =>
  files
    .filter((it) => it.includes('.say-'))
    .sort((a, b) => number(a) - number(b))
    .at(-1);
const number = (file) => Number(file.match(/say-(\d+)/)[1]);

/** Each promise, and whether the evidence bears it out. */
export const MORNING_PROMISES = {
  'every view gives a task one state': ({ tasks }) =>
    tasks.every(
      ({ state, shown, kinds }) =>
        shown.every((it) => it === state) && String(kinds) === (WAITING.includes(state) ? state : ''),
    ),

  'work is landed when main has its files, and not when main lacks the latest': ({ tasks, main }) =>
    tasks.every(({ files, state }) => {
      if (files.length > 0 && files.every((file) => main.includes(file))) return state === 'landed' || files.length > 1;
      return state !== 'landed' || main.includes(newest(files));
    }),

  'no work is lost': ({ tasks, gone }) =>
    tasks.every(({ isHeld }) => isHeld) && gone.every(({ state }) => state === 'landed' || state === 'discarded'),

  'every text that a retry accepted was heard': ({ tasks }) =>
    tasks.every(({ id, said, files }) => said.every((word) => files.includes(`${id}.${word}`))),

  'Gaffer moves main only to a tree that passed, with work that was reviewed': ({ moves, passed, reviewed }) =>
    moves.every(
      ({ tree, added }) => passed.includes(tree) && added.every((file) => file === 'shared' || reviewed.includes(file)),
    ),

  "nothing of the user's comes back with a task": ({ moves }) =>
    moves.every(({ history }) => !history.some((file) => file.startsWith('private-'))),
};
