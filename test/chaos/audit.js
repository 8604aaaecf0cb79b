import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { eventually } from '../world/processes.js';
import { PLOTS } from './task.js';

/** All that the task's programs, its user, git, Temporal and the store say of a task that has been played. */
export async function evidenceOf(task) {
  const { world, repo, folder, followed, stopped } = task;
  const run = folder.view();
  const events = [];
  for await (const event of (await world.client.get(run.id)).events()) events.push(event);
  const ref = run.deliver === 'merge' ? 'main' : run.branch;
  const losers = (run.rivals ?? []).filter(({ chosen }) => !chosen);
  const saved = ref ? await repo.filesAt(ref) : [];
  const ofLosers = (await Promise.all(losers.map(({ commit }) => repo.filesAt(commit)))).flat();
  // A board's user may still be at work, and its own audit looks for locks.
  const locks = task.plot === 'board' ? [] : ['index.lock'];
  const inGit = [`worktrees/coder-${run.id}`, ...locks].map((name) => `${repo.dir}/.git/${name}`);
  return {
    plot: task.plot,
    timeoutMs: task.config.timeout * 1000,
    run,
    runs: task.runs.length,
    exitCode: followed.exitCode,
    told: [followed.json, stopped?.json, await workflowResult(world, run)].flatMap((it) => it?.outcome ?? []),
    endedEvents: events.filter(({ type }) => type === 'run.ended').length,
    announced: (await task.ledger('announced')).filter(Boolean).map((json) => JSON.parse(json).outcome),
    starts: await task.ledger('start'),
    overlaps: await task.ledger('overlap'),
    deadlines: await task.ledger('deadline'),
    written: await task.ledger('wrote'),
    saved: [...saved, ...ofLosers],
    landedOfLosers: ofLosers.filter((file) => file.startsWith(task.id) && saved.includes(file)),
    killedKeepers: task.killedKeepers,
    survivors: task.survivors,
    leftovers: [folder.workDir, folder.file('env'), ...inGit].filter(existsSync),
  };
}

/** A run that was stopped, or expired, before its workflow could be started has none. */
async function workflowResult(world, { workflowId }) {
  const ask = async () => {
    const client = await world.temporal();
    const workflow = client.workflow.getHandle(workflowId);
    // A Reset terminates the execution that is being waited for, and then the next one has the result.
    const unlessReset = async (error) =>
      ['RUNNING', 'COMPLETED'].includes((await workflow.describe()).status.name) ? undefined : Promise.reject(error);
    const result = await client.withDeadline(Date.now() + 120_000, () => workflow.result().catch(unlessReset));
    return result && { result };
  };
  // Any other error is of a Temporal that has just been killed.
  const answerTo = ({ name, message }) =>
    name === 'WorkflowNotFoundError' ? {} : name === 'WorkflowFailedError' && { result: { outcome: message } };
  return (await eventually(() => ask().catch(answerTo), { withinMs: 600_000, everyMs: 500 })).result;
}

/** Under Jest, what the client answers and what the test parses have different prototypes. */
const isSame = (a, b) => isDeepStrictEqual({ ...a }, { ...b });

const count = (items, matches) => items.filter(matches).length;

/** Each promise, and whether the evidence bears it out. */
export const PROMISES = {
  'the outcome is the one that the task deserves': ({ plot, run: { outcome }, exitCode }) =>
    `${outcome.status}/${outcome.reason}` === PLOTS[plot].ends && exitCode === PLOTS[plot].exitCode,

  'there is one run, with one outcome': ({ run, runs, told, announced }) =>
    runs === 1 && [...told, ...announced].every((outcome) => isSame(outcome, run.outcome)),

  'the outcome is announced once': ({ run, endedEvents, starts, announced }) => {
    const lost = run.warnings.some(({ kind }) => kind === 'on_outcome_failed');
    return endedEvents === 1 && count(starts, (name) => name === 'on_outcome') <= 1 && (lost || announced.length === 1);
  },

  'no two coders, checks or reviewers run at once': ({ overlaps }) => overlaps.length === 0,

  'nothing starts again unless its keeper was killed': ({ starts, killedKeepers }) =>
    starts.every((start) => {
      const [name] = start.split(' ');
      return count(starts, (it) => it === start) <= 1 + count(killedKeepers, (key) => key.startsWith(`${name}.`));
    }),

  'no round is lost to a blow': ({ plot, run }) => run.round <= (PLOTS[plot].rounds ?? 1),

  'no descendant survives': ({ survivors }) => survivors.length === 0,

  'the deadline never moves': ({ run, deadlines, timeoutMs }) =>
    [run.deadline, ...deadlines].every((time) => Date.parse(time) === Date.parse(run.startedAt) + timeoutMs),

  'every file that a coder wrote is on the branch': ({ written, saved }) =>
    written.every((file) => saved.includes(file)),

  'only the chosen rival lands': ({ landedOfLosers }) => landedOfLosers.length === 0,

  'custody is released, with no warning but for a lost hook': ({ plot, run, leftovers, killedKeepers }) =>
    run.custody === 'released' &&
    leftovers.length === 0 &&
    run.warnings
      // A board's user may have had a file uncommitted as it began.
      .filter(({ kind }) => plot !== 'board' || kind !== 'uncommitted')
      .every(({ kind }) => kind === 'on_outcome_failed' && killedKeepers.includes('on_outcome')),
};

/** What git and the user say of a board that has been played. Its tasks have their own evidence. */
export async function evidenceOfBoard({ followed, tasks, user }) {
  return {
    told: followed.json.tasks.map(({ id, status, runId }) => ({ id, status, runId })),
    runs: tasks.map(({ id, folder }) => ({ id, status: 'shipped', runId: folder?.id })),
    passed: (await Promise.all(tasks.map((task) => task.ledger('passed')))).flat(),
    ...(await user.evidence()),
  };
}

export const BOARD_PROMISES = {
  'the board ships each task, by its one run': ({ told, runs }) => isDeepStrictEqual(told, runs),

  "no commit of the user's is undone": ({ commits, branches }) =>
    commits.every(({ commit, branch, changes }) => {
      const { commits, files } = branches[branch];
      return commits.includes(commit) && changes.every((file) => files.includes(file));
    }),

  "no file of the user's is lost, stashed or not": ({ wrote, branches, uncommitted }) =>
    wrote.every(
      (file) => uncommitted.includes(file) || Object.values(branches).some(({ files }) => files.includes(file)),
    ),

  'only the target moves, and only to a tree that passed the check': ({ moves, passed }) =>
    moves.every(({ ref, byUser, tree }) => byUser || (ref.endsWith('main') && passed.includes(tree))),

  "the user's checkout and commits hold no change but their own": ({ wrote, differing, commits, locks }) =>
    locks.length === 0 &&
    [...differing, ...commits.flatMap(({ changes }) => changes)].every((it) => wrote.includes(it)),
};

export const brokenPromises = (evidence, promises = PROMISES) =>
  Object.keys(promises).filter((promise) => !promises[promise](evidence));
