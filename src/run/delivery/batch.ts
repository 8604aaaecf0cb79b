import type { FailedCheck } from '../../agents/prompts/feedback.js';
import type { Landable, PassedOver, Sorted, Stack } from '../../domain/merge.js';
import { final, type Halt } from '../../domain/objection.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { clip } from '../../domain/text.js';
import { changeBetween } from '../../git/history.js';
import { RunFolder } from '../../store/run-folder.js';
import { staleness } from '../../store/succession.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import { doneWhenCommand } from '../checks/done-when.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { endWait } from '../waiting.js';
import { land, markDelivered } from './delivered.js';
import { destinationOf, targetGone } from './destination.js';
import { hindranceTo } from './landable.js';
import { stackUp } from './stack.js';

/** Lands as much of a batch as passes the checks together. The target moves once, to a commit that was checked. */
export async function deliverBatch(run: OpenRun, batch: Landable[], branch: string): Promise<Halt> {
  run.enter('delivering', 1);
  endWait(run, 'merge_queue');
  const target = destinationOf(run, branch, { signal: run.signal });
  for (let attempt = 1; ; attempt++) {
    // Stored, so that after a crash the checks that are running on this tip are picked up, and not left behind.
    const tip = await run.once(`1.tip-${attempt}`, async () => (await target.tip()) ?? null);
    if (!tip) throw targetGone(branch);
    endWait(run, 'remote');
    const sorted = await run.once(`sorted-${attempt}`, () => sortOut(run, batch, tip, attempt));
    const { commit, merged } = sorted;
    if (merged.length === 0) return final(nothingMerged(sorted));
    // The checks took time, in which a person may have retried or discarded a run, and someone else moved the target.
    if (run.stored(`sorted-${attempt + 1}`) || withdrawnOf(run, batch).some(({ runId }) => merged.includes(runId)))
      continue;
    if (commit === tip) return final(await run.guarded(() => markDelivered(run, tip, branch)));
    const { size } = await changeBetween(run.git, tip, commit);
    run.record({ type: 'commit.created', round: 1, commit, base: tip, diff: size }, commit);
    const halt = await land(run, target, commit, tip);
    if (halt) return halt;
  }
}

/** Checks all the work as one. While that is red, finds the first run that makes it so, and goes on without that. */
async function sortOut(run: OpenRun, batch: Landable[], tip: string, attempt: number): Promise<Sorted> {
  const withdrawn = await run.once(`withdrawn-${attempt}`, () => withdrawnOf(run, batch));
  const sorted: Sorted = { commit: tip, merged: [], passedOver: [...withdrawn] };
  for (let pass = 1; ; pass++) {
    const decided = new Set([...sorted.merged, ...sorted.passedOver.map(({ runId }) => runId)]);
    const waiting = batch.filter(({ runId }) => !decided.has(runId));
    const { layers, passedOver } = await run.once(`stack-${attempt}-${pass}`, () =>
      stackUp(run, sorted.commit, waiting, sorted.merged),
    );
    const { green, failed } = await greenPart(run, sorted, layers);
    sorted.commit = layers[green - 1]?.commit ?? sorted.commit;
    sorted.merged.push(...layers.slice(0, green).map(({ runId }) => runId));
    const culprit = layers[green];
    if (!culprit) return { ...sorted, passedOver: [...sorted.passedOver, ...passedOver] };

    if (sorted.commit === tip) await assertGreen(run, tip);
    const message = `Combined with ${run.spec.target}: ${describeFailures(failed)}`;
    sorted.passedOver.push({ runId: culprit.runId, faulty: 'checks_failed', message });
  }
}

/** How many of the layers pass together, found by halving, and what fails once the next is added. */
async function greenPart(run: OpenRun, under: Sorted, layers: Stack['layers']) {
  let [green, red] = [0, layers.length + 1];
  let failed: FailedCheck[] = [];
  for (let count = layers.length; count > green; count = Math.floor((green + red) / 2)) {
    const commit = layers[count - 1]?.commit ?? under.commit;
    const runIds = [...under.merged, ...layers.slice(0, count).map(({ runId }) => runId)];
    const failures = commit === under.commit ? [] : await check(run, commit, runIds);
    if (failures.length === 0) green = count;
    else [red, failed] = [count, failures];
  }
  return { green, failed };
}

/** The repository's checks, and the `done_when` commands of the tasks whose work the commit holds. */
function check(run: OpenRun, commit: string, runIds: string[]): Promise<FailedCheck[]> {
  const own = runIds.flatMap((id) => {
    const { spec } = new RunFolder(run.folder.home, id);
    const command = doneWhenCommand({ spec });
    return command ? [{ ...command, name: `${command.name} of ${spec.task.id}` }] : [];
  });
  return checkCommit(run, 1, commit, [...run.config.checks, ...own]);
}

/** No run is blamed for a target that is red without it. */
async function assertGreen(run: OpenRun, tip: string): Promise<void> {
  const failed = await check(run, tip, []);
  if (failed.length === 0) return;
  const message = `${run.spec.target} is red as it stands, and the work does not mend it: ${describeFailures(failed)}`;
  throw new RunEnded(ending('rejected', 'checks_failed', message));
}

function withdrawnOf({ folder }: OpenRun, batch: Landable[]): PassedOver[] {
  const outdatedBy = staleness();
  return batch.flatMap(({ runId }) => {
    const run = new RunFolder(folder.home, runId);
    const message = run.has('spec') ? hindranceTo(run, outdatedBy)?.message : 'Its run has been removed.';
    return message ? [{ runId, message }] : [];
  });
}

function nothingMerged({ passedOver }: Sorted): Ending {
  const message = clip(`Nothing was merged. ${passedOver.map(({ message }) => message).join(' ')}`, 2000);
  const faults = passedOver.map(({ faulty }) => faulty);
  if (faults.includes('checks_failed')) return ending('rejected', 'checks_failed', message);
  return faults.includes('conflict')
    ? ending('unresolved', 'conflict', message)
    : ending('rejected', 'no_changes', message);
}
