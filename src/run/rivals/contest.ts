// The phases of the run that holds a contest, and the one in which a rival waits for it.
import { final, type Halt } from '../../domain/objection.js';
import { STOP_REQUESTED } from '../../domain/outcome.js';
import { notChosen } from '../../domain/rivals/rivals.js';
import { until } from '../../files/watch.js';
import { shownAs } from '../../store/contest.js';
import { askWorker } from '../../store/start-requests.js';
import { hasPassed } from '../delivery/earned.js';
import { endRun } from '../ending/end.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { beginWait, endWait } from '../waiting.js';
import { chooseAmong } from './choosing.js';
import { enlist } from './enlist.js';
import { announceChoice, chooseFurthest, nameOf, recordChoice } from './record.js';

/** A slow rival must not cost a finished one its delivery, so this share of the time is kept for that. */
const LAST_SHARE = 0.2;
const LOOK_MS = 250;

const TOO_SLOW = notChosen('Another rival was ready, and too little time was left to wait for this one.');

const isReady = (rival: OpenRun): boolean => rival.stored('ready') !== undefined && !rival.folder.has('ending');

/** Starts the rivals, waits until each is ready or has ended, and chooses one. */
export async function holdContest(run: OpenRun): Promise<Halt | undefined> {
  run.enter('coding', 1);
  await enlist(run);
  const rivals = run.rivals();
  for (const rival of rivals) {
    const { agent } = rival.config;
    run.record({ type: 'rival.started', name: nameOf(rival), runId: rival.spec.id, kind: agent.kind }, rival.spec.id);
  }
  const ready = await run.once('finalists', () =>
    until(run.folder.dir, () => finalistsAmong(run, rivals), { signal: run.signal, everyMs: LOOK_MS }),
  );
  const finalists = rivals.filter(({ spec }) => ready.includes(spec.id));
  for (const late of rivals.filter((rival) => !finalists.includes(rival) && rival.folder.custody === 'held')) {
    await endRun(late, TOO_SLOW);
    await askWorker(late.folder);
  }

  if (finalists.length === 0) {
    await chooseFurthest(run);
    return followChosen(run);
  }
  const made = run.folder.read('choice');
  if (made) announceChoice(run, made);
  else {
    const picked = await chooseAmong(run, finalists);
    assertNotStopped(run, rivals);
    await recordChoice(run, picked);
  }
  return undefined;
}

/** Whoever stops a rival's workflow means the task. */
function assertNotStopped(run: OpenRun, rivals: OpenRun[]): void {
  run.assertOpen();
  if (rivals.some(({ folder }) => folder.read('ending')?.reason === 'requested')) throw new RunEnded(STOP_REQUESTED);
}

/** Undefined while one is still worth waiting for. */
function finalistsAmong(run: OpenRun, rivals: OpenRun[]): string[] | undefined {
  const settled = rivals.filter((rival) => isReady(rival) || rival.folder.custody !== 'held');
  assertNotStopped(run, rivals);
  for (const rival of settled) {
    const outcome = rival.folder.read('outcome') ?? null;
    run.record({ type: 'rival.finished', name: nameOf(rival), outcome }, rival.spec.id);
  }
  const ready = settled.filter(isReady).map(({ spec }) => spec.id);
  const isLate = ready.length > 0 && run.deadline - Date.now() < run.config.timeout * LAST_SHARE;
  return isLate || settled.length === rivals.length ? ready : undefined;
}

/** The contest ends as its chosen run does. */
export async function followChosen(run: OpenRun): Promise<Halt> {
  const chosen = shownAs(run.folder);
  if (chosen === run.folder) throw new Error('No rival has been chosen.');
  if (!chosen.has('outcome')) run.enter('delivering', 1);
  const look = () => (chosen.custody === 'held' ? undefined : chosen.read('outcome'));
  return final(await until(chosen.dir, look, { signal: run.signal }));
}

/** A rival's last step before its delivery. */
export async function awaitChoice(run: OpenRun, round: number): Promise<Halt | undefined> {
  if (!hasPassed(run, round)) throw new Error(`Round ${round} has not passed its checks and its review.`);
  const contest = run.lead.folder;
  if (!contest.has('choice'))
    beginWait(run, { reason: 'rivals', message: 'Ready, and waiting for the choice.', until: null });
  await run.once('ready', () => round);
  const { runId, reason } = await until(contest.dir, () => contest.read('choice'), { signal: run.signal });
  endWait(run, 'rivals');
  return runId === run.spec.id ? undefined : final(notChosen(reason));
}
