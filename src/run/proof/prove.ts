// Runs the tests across a change: the base's on the change's code, and the change's on the base's. No model is asked.
import { blocks, type CheckRun } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import { onlyLints } from '../../domain/proof/commands.js';
import { newLinesIn } from '../../domain/proof/crossing.js';
import { hasStrays, measure } from '../../domain/proof/measured.js';
import { judgeNewTests, type NewTests } from '../../domain/proof/new-tests.js';
import type { Seen } from '../../domain/proof/roster.js';
import { Sources } from '../../domain/proof/vanished.js';
import { scratchCommit } from '../../git/landed.js';
import { baselineOf, blockingChecks } from '../checks/baseline.js';
import { checkCrossing } from '../checks/candidate.js';
import { logTail } from '../checks/command.js';
import { rosterOf } from '../checks/rosters.js';
import type { OpenRun } from '../open-run.js';
import { checksOf, requireCandidate } from '../rounds.js';
import type { Proved, Side } from '../steps.js';
import { PartedChange } from './change.js';

/** For a candidate whose checks have passed. It costs one more run of them for each side that has tests to cross. */
export async function prove(run: OpenRun, round: number): Promise<Proved> {
  const parted = await PartedChange.of(run, requireCandidate(run, round));
  const { crossing, candidate } = parted;
  const known = knownResults(run, round);
  const crossedWith = (tests: Side) =>
    run.once(`${round}.crossed-${tests}`, () => runCrossed(run, round, parted, tests));

  const baseTests = crossing.isInDoubt && run.config.proof !== 'off' ? await crossedWith('baseTests') : undefined;
  const runs = { base: known.base?.map(seen), change: known.change.map(seen), crossed: baseTests?.map(seen) };
  const sources = new Sources(crossing.tests, hasStrays(runs) ? await parted.untouchedTests() : []);

  let newTests: NewTests = { result: 'none' };
  if (newLinesIn(crossing.tests).length > 0) {
    const crossed = (await crossedWith('newTests')).map(seen);
    newTests = judgeNewTests({ base: runs.base ?? [], change: runs.change, crossed }, sources);
  }
  const touched = { ...crossing, sources, testPaths: parted.testPaths, paths: candidate.paths };
  return { ...measure(runs, touched, newTests), failed: baseTests?.filter(blocks) ?? [] };
}

async function runCrossed(run: OpenRun, round: number, parted: PartedChange, tests: Side) {
  const { base, commit } = parted.candidate;
  const tree = await parted.treeFor(tests);
  // A change that is all tests has nothing to cross them with, and both its sides have been checked.
  const known = knownResults(run, round);
  const [baseTree, changeTree] = await run.git.resolve(`${base}^{tree}`, `${commit}^{tree}`);
  if (tree === changeTree) return known.change;
  if (tree === baseTree && known.base) return known.base;

  const crossed = await run.once(`${round}.crossing-${tests}`, () =>
    tests === 'baseTests'
      ? scratchCommit(run.git, tree, commit, "The base's tests, on the change's code")
      : scratchCommit(run.git, tree, base, "The change's tests, on the base's code"),
  );
  return checkCrossing(run, round, crossed, testingChecks(run));
}

function testingChecks(run: OpenRun): Check[] {
  const blocking = blockingChecks(run);
  const testing = blocking.filter(({ command }) => !onlyLints(command));
  return testing.length > 0 ? testing : blocking;
}

/** The baseline says nothing of a later tip that has been merged in since. */
function knownResults(run: OpenRun, round: number): { base: CheckRun[] | undefined; change: CheckRun[] } {
  const names = testingChecks(run).map(({ name }) => name);
  const base = names.flatMap((name) => baselineOf(run, name) ?? []);
  const applies = requireCandidate(run, round).base === run.spec.base.commit && base.length === names.length;
  return { base: applies ? base : undefined, change: checksOf(run, round).filter(({ name }) => names.includes(name)) };
}

const seen = (check: CheckRun): Seen => ({ ...check, ...rosterOf(check.log), logTail: logTail(check.log) });
