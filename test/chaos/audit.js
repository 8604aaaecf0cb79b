import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { PLOTS } from './task.js';

/** All that the task's programs, its user, git, Temporal and the store say of a task that has been played. */
export async function evidenceOf(task) {
  const { world, repo, folder, followed, stopped } = task;
  const run = folder.view();
  const events = [];
  for await (const event of (await world.client.get(run.id)).events()) events.push(event);
  const ref = task.plot === 'merge' ? 'main' : run.branch;
  return {
    plot: task.plot,
    timeoutMs: task.config.timeout * 1000,
    run,
    runs: task.runs.length,
    exitCode: followed.exitCode,
    told: [followed.run, stopped?.run, await workflowResult(world, run)].flatMap((it) => it?.outcome ?? []),
    endedEvents: events.filter(({ type }) => type === 'run.ended').length,
    announced: (await task.ledger('announced')).filter(Boolean).map((json) => JSON.parse(json).outcome),
    starts: await task.ledger('start'),
    overlaps: await task.ledger('overlap'),
    deadlines: await task.ledger('deadline'),
    written: await task.ledger('wrote'),
    saved: ref ? await repo.filesAt(ref) : [],
    killedKeepers: task.killedKeepers,
    survivors: task.survivors,
    leftovers: [folder.workDir, folder.file('env'), `${repo.dir}/.git/worktrees/coder-${run.id}`].filter(existsSync),
  };
}

/** A run that was stopped, or expired, before its workflow could be started has none. */
async function workflowResult(world, { workflowId }) {
  const client = await world.temporal();
  return client
    .withDeadline(Date.now() + 120_000, () => client.workflow.getHandle(workflowId).result())
    .catch((error) => (error.name === 'WorkflowNotFoundError' ? undefined : { outcome: error.message }));
}

const count = (items, matches) => items.filter(matches).length;

/** Each promise, and whether the evidence bears it out. */
export const PROMISES = {
  'the outcome is the one that the task deserves': ({ plot, run: { outcome }, exitCode }) =>
    `${outcome.status}/${outcome.reason}` === PLOTS[plot].ends && exitCode === PLOTS[plot].exitCode,

  'there is one run, with one outcome': ({ run, runs, told, announced }) =>
    runs === 1 && [...told, ...announced].every((outcome) => isDeepStrictEqual(outcome, run.outcome)),

  'the outcome is announced once': ({ run, endedEvents, starts, announced }) => {
    const lost = run.warnings.some(({ kind }) => kind === 'on_outcome_failed');
    return endedEvents === 1 && count(starts, (name) => name === 'on_outcome') <= 1 && (lost || announced.length === 1);
  },

  'no two coders, checks or reviewers run at once': ({ overlaps }) => overlaps.length === 0,

  'nothing starts again unless its keeper was killed': ({ starts, killedKeepers }) =>
    starts.every(
      (name) => count(starts, (it) => it === name) <= 1 + count(killedKeepers, (key) => key.startsWith(`${name}.`)),
    ),

  'no descendant survives': ({ survivors }) => survivors.length === 0,

  'the deadline never moves': ({ run, deadlines, timeoutMs }) =>
    [run.deadline, ...deadlines].every((time) => Date.parse(time) === Date.parse(run.startedAt) + timeoutMs),

  'every file that a coder wrote is on the branch': ({ written, saved }) =>
    written.every((file) => saved.includes(file)),

  'custody is released, with no warning but for a lost hook': ({ run, leftovers, killedKeepers }) =>
    run.custody === 'released' &&
    leftovers.length === 0 &&
    run.warnings.every(({ kind }) => kind === 'on_outcome_failed' && killedKeepers.includes('on_outcome')),
};

export const brokenPromises = (evidence) => Object.keys(PROMISES).filter((promise) => !PROMISES[promise](evidence));
