// A task's proof knew only the tests of its own base. The target, and the other tasks, may have brought more.

import type { CheckRun } from '../../domain/check.js';
import { blocks } from '../../domain/check.js';
import type { Layer, PassedOver, Sorted } from '../../domain/merge.js';
import { ownName } from '../../domain/proof/roster.js';
import { testFiles } from '../../domain/proof/test-files.js';
import { short, some } from '../../domain/text.js';
import { mergeTrees, scratchCommit } from '../../git/commit.js';
import { changeBetween, pathsBetween } from '../../git/history.js';
import type { OwnChange } from '../../git/own-change.js';
import { changeOf } from '../../work/change.js';
import { checkCrossing, describeFailures } from '../checks/candidate.js';
import { withLog } from '../checks/command.js';
import { rosterOf } from '../checks/rosters.js';
import type { OpenRun } from '../open-run.js';
import { PartedChange } from '../proof/change.js';
import { testingChecks } from '../proof/testing-checks.js';
import { provedIn } from '../proof/verdict.js';
import { checksOf } from '../rounds.js';
import { openOwner } from './evidence.js';

/** The first task whose proof does not hold on the commit that is about to land. */
export async function firstUnproved(run: OpenRun, round: number, { commit, merged }: Sorted) {
  const passed = run.events.of('check.finished').flatMap((it) => (it.commit === commit ? it.check : []));
  const moved = merged
    .map((layer) => ({ layer, owner: openOwner(run, layer.runId) }))
    .filter(({ layer, owner }) => owner.config.proof !== 'off' && layer.commit !== layer.under)
    .filter(({ layer, owner }) => layer.commit !== commit || changeOf(owner.folder)?.base !== layer.under);
  const fault = (runId: string, problem: string, failed: CheckRun[]): PassedOver => ({
    runId,
    fault: 'checks_failed',
    message: `Combined with ${run.spec.target}: ${problem}`,
    failed,
  });

  for (const { layer, owner } of moved) {
    const failed = await hiddenFailures(run, round, owner, await withAndWithout(run, round, layer, commit));
    const problem = `its changes to the tests hide a failure. ${describeFailures(failed.map(withLog))}`;
    if (failed.length > 0) return fault(layer.runId, problem, failed);
  }
  for (const { layer, owner } of passed.length > 0 ? moved : []) {
    const unrun = await unrunTests(run, owner, layer, commit, passed);
    if (unrun.length > 0) return fault(layer.runId, `the checks no longer run its tests ${some(unrun)}.`, []);
  }
  return undefined;
}

/** All that lands, and the same without one layer. Where later layers changed the same lines, that layer by itself. */
function withAndWithout(run: OpenRun, round: number, layer: Layer, top: string): Promise<OwnChange> {
  const { git } = run;
  return run.once(`${round}.without-${layer.runId}-${short(top)}`, async () => {
    const alone = { base: layer.under, commit: layer.commit };
    if (layer.commit === top) return alone;
    const { tree, clean } = await mergeTrees(git, top, await scratchCommit(git, layer.under, layer.commit));
    return clean ? { base: await scratchCommit(git, tree, top), commit: top } : alone;
  });
}

/** Runs the checks with a task's changes to the tests taken back. What failed so in its own proof is accounted for. */
async function hiddenFailures(run: OpenRun, round: number, owner: OpenRun, change: OwnChange): Promise<CheckRun[]> {
  const checks = testingChecks(run).map((check) => ({ ...check, retries: Math.max(check.retries, 1) }));
  if (checks.length === 0) return [];
  const parted = await PartedChange.of(run, {
    ...change,
    ...(await changeBetween(run.git, change.base, change.commit)),
  });
  if (!parted.crossing.isInDoubt) return [];
  const crossed = await run.once(`${round}.taken-back-${short(change.base)}-${short(change.commit)}`, async () =>
    scratchCommit(run.git, await parted.treeFor('baseTests'), change.commit, "The target's tests, on the merged code"),
  );
  const known = provedIn(owner, changeOf(owner.folder)?.round ?? 1)?.failed ?? [];
  const names = new Set(known.flatMap(({ failing }) => failing.map(({ name }) => ownName(name))));
  const isNew = ({ failing }: CheckRun) =>
    known.length === 0 || (names.size > 0 && failing.some(({ name }) => !names.has(ownName(name))));
  return (await checkCrossing(run, round, crossed, checks)).filter((check) => blocks(check) && isNew(check));
}

/** The tests that a task added and nobody has touched since, but that the checks on the merged commit did not run. */
async function unrunTests(run: OpenRun, owner: OpenRun, layer: Layer, commit: string, results: CheckRun[]) {
  const namesIn = (checks: CheckRun[]) => checks.flatMap(({ log }) => rosterOf(log).passed.map(ownName));
  const ran = new Set(namesIn(results));
  const before = new Set(namesIn(owner.events.of('baseline.finished').map(({ check }) => check)));
  const own = checksOf(owner, changeOf(owner.folder)?.round ?? 1).filter(({ severity }) => severity === 'blocking');
  const missed = namesIn(own).filter((name) => !ran.has(name) && !before.has(name));
  if (missed.length === 0 || ran.size === 0) return [];
  const isTest = testFiles(owner.config.tests);
  const tests = layer.paths.filter((path) => isTest(path));
  const changed = new Set(await pathsBetween(run.git, layer.work, commit));
  if (tests.length === 0 || tests.some((path) => changed.has(path))) return [];
  // A name that is not in its files may be another in every run.
  const isWritten = (name: string) => run.git.holds(['grep', '-q', '-F', '-e', name, commit, '--', ...tests]);
  const written = await Promise.all(missed.slice(0, 20).map(isWritten));
  return missed.filter((_, at) => written[at]);
}
