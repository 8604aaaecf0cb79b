import pLimit from 'p-limit';
import { messageOf } from '../domain/errors.js';
import type { Ending } from '../domain/outcome.js';
import type { Reconciliation, Repair } from '../domain/upkeep.js';
import { endRun } from '../run/ending/end.js';
import { retentionOf } from '../run/ending/retention.js';
import { OpenRun } from '../run/open-run.js';
import { type BoardFolder, storedBoards } from '../store/board-folder.js';
import type { Home } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { unmark, unreleasedRuns } from '../store/runs.js';
import { reclaimSlots } from '../store/slots.js';
import { isAdmitted } from '../store/task-lock.js';
import { removeUnadmitted, removeUnwritten } from './leftovers.js';
import { dismiss, endedRunsOf } from './lingering.js';
import { examine, publishOutcome } from './orphans.js';
import type { ListedWorkflow, Workflows } from './workflows.js';

/** An ending can wait out a grace period, so runs are seen to side by side. */
const AT_ONCE = 8;

type Remedy<T> = (folder: T, workflows: Workflows) => Promise<Repair | undefined>;

/** One pass over a home's runs. It acts only on proof, and is safe at any time, beside another pass too. */
export async function reconcile(home: Home, workflows: Workflows, signal?: AbortSignal): Promise<Reconciliation> {
  const unreleased = unreleasedRuns(home);
  const report: Reconciliation = { examined: unreleased.length, done: [], unproven: [] };
  const unproven = (run: string | null) => (error: unknown) => {
    report.unproven.push({ run, message: messageOf(error) });
    return [];
  };
  const limit = pLimit(AT_ONCE);
  const repairEach = <T extends { id: string }>(folders: T[], repair: Remedy<T>) => {
    const repairOne = async (folder: T) => {
      signal?.throwIfAborted();
      await repair(folder, workflows).then((done) => done && report.done.push(done), unproven(folder.id));
    };
    return Promise.all(folders.map((folder) => limit(repairOne, folder)));
  };

  await repairEach(unreleased, reconcileRun);
  await repairEach(storedBoards(home), reconcileBoard);
  const endedAmong = (listed: ListedWorkflow[]) => endedRunsOf(home, workflows.server, listed);
  const [lingering = [], cutShort = []] = await Promise.all([workflows.open(), workflows.cutShort()])
    .then((lists) => lists.map(endedAmong))
    .catch(unproven(null));
  await repairEach(lingering, dismiss);
  await repairEach(cutShort, (run) => publishOutcome(run, workflows).then(() => undefined));
  for (const { slot, run } of await reclaimSlots(home).catch(unproven(null))) {
    report.done.push({ run, action: 'freed', message: `It no longer needs slot ${slot}. Freed that.` });
  }
  return report;
}

async function reconcileRun(run: RunFolder, workflows: Workflows): Promise<Repair | undefined> {
  if (run.custody === 'released') return void (await unmark(run));
  if (!isAdmitted(run)) return removeUnadmitted(run);
  if (run.spec.server !== workflows.server) return undefined;

  // A fence is proof enough that the run is to end, whatever Temporal says.
  const fenced = run.read('ending');
  if (fenced) return finish(run, fenced);

  const { state, reason } = await examine(run, workflows);
  if (reason) return finish(run, reason).finally(() => publishOutcome(run, workflows).catch(() => {}));
  if (state === 'missing') {
    await workflows.start(run);
    return { run: run.id, action: 'started', message: 'It had no workflow. Started one.' };
  }
  if (state === 'stuck') {
    throw new Error('Its workflow keeps failing. See why with "gaffer ui", or end the run with "gaffer stop".');
  }
  return undefined;
}

async function reconcileBoard(board: BoardFolder, workflows: Workflows): Promise<Repair | undefined> {
  if (!board.has('spec')) return removeUnwritten(board);
  if (board.has('ended') || board.spec.server !== workflows.server) return undefined;
  const message = await workflows.ensureBoard(board);
  return message ? { run: board.id, action: board.has('ended') ? 'ended' : 'started', message } : undefined;
}

async function finish(folder: RunFolder, reason: Ending): Promise<Repair> {
  const hadOutcome = folder.has('outcome');
  const run = new OpenRun(folder);
  await endRun(run, reason).catch((error) => {
    throw new Error(`Its ending could not be finished: ${run.redact(messageOf(error))}`);
  });
  if (folder.custody !== 'released') {
    const { cause, fix } = retentionOf(folder);
    throw new Error(`It has ended, but still holds its worktree. ${cause} ${fix}`);
  }
  if (hadOutcome) return { run: folder.id, action: 'released', message: 'Finished its clean-up, and freed its task.' };
  const { status, reason: why, message } = folder.read('outcome') ?? reason;
  return { run: folder.id, action: 'ended', message: `Ended it as ${status} (${why}). ${message}` };
}
