// Runs the tests across a change: the base's on the change's code, and the change's on the base's. No model is asked.
import { blocks, type CheckRun } from '../../domain/check.js';
import { newLinesIn } from '../../domain/proof/crossing.js';
import { lossesOf, type Runs, type Touched } from '../../domain/proof/losses.js';
import { hasStrays, measure } from '../../domain/proof/measured.js';
import { judgeNewTests, type NewTests } from '../../domain/proof/new-tests.js';
import { type Seen, suiteOf } from '../../domain/proof/roster.js';
import { Sources } from '../../domain/proof/vanished.js';
import { scratchCommit } from '../../git/landed.js';
import { baselineOf } from '../checks/baseline.js';
import { checkCrossing } from '../checks/candidate.js';
import { logTail } from '../checks/command.js';
import { nameIn, rosterOf } from '../checks/rosters.js';
import type { OpenRun } from '../open-run.js';
import { checksOf, requireCandidate } from '../rounds.js';
import type { Proved, Side } from '../steps.js';
import { PartedChange } from './change.js';
import { doneWhenTests, testingChecks } from './testing-checks.js';

/** For a candidate whose checks have passed. It costs one more run of them for each side that has tests to cross. */
export async function prove(run: OpenRun, round: number): Promise<Proved> {
  const parted = await PartedChange.of(run, requireCandidate(run, round));
  const { crossing, candidate } = parted;
  const crossedWith = (tests: Side) =>
    run.once(`${round}.crossed-${tests}`, () => runCrossed(run, round, parted, tests));

  // A test that runs by itself can still write over the code, or over another test.
  const wrote = run.events.of('warning').some(({ kind }) => kind === 'check_modified_files');
  const isInDoubt = crossing.isInDoubt || (wrote && crossing.added.length > 0);
  const baseTests = isInDoubt && run.config.proof !== 'off' ? await crossedWith('baseTests') : undefined;
  const baseline = baselineIn(run);
  const first: Runs = {
    base: baseline && seen(run, baseline),
    change: seen(run, resultsIn(run, round)),
    crossed: baseTests && seen(run, baseTests),
  };
  const sources = new Sources(crossing.tests, hasStrays(first) ? await parted.untouchedTests() : []);
  const touched = { ...crossing, sources, testPaths: parted.testPaths, paths: candidate.paths };
  const runs = { ...first, base: await trustedBase(run, round, first, touched) };

  let newTests: NewTests = { result: 'none' };
  if (newLinesIn(crossing.tests).length > 0) {
    const crossed = seen(run, await crossedWith('newTests'));
    newTests = judgeNewTests({ base: runs.base ?? [], change: runs.change, crossed }, sources);
  }
  return { ...measure(runs, touched, newTests), failed: baseTests?.filter(blocks) ?? [] };
}

async function runCrossed(run: OpenRun, round: number, parted: PartedChange, tests: Side): Promise<CheckRun[]> {
  const { base, commit } = parted.candidate;
  const tree = await parted.treeFor(tests);
  const checks = testingChecks(run);
  // A done_when command that asks for a new test has nothing to say of the base's.
  const extra = (tests === 'baseTests' ? doneWhenTests(run) : []).filter(
    ({ name, command }) => !checks.some((check) => check.name === name) && !parted.namesNewFile(command),
  );
  // A change that is all tests has nothing to cross them with, and both its sides have been checked.
  const [baseTree, changeTree] = await run.git.resolve(`${base}^{tree}`, `${commit}^{tree}`);
  if (tree === changeTree) return resultsIn(run, round);
  const known = tree === baseTree && base === run.spec.base.commit ? baselineIn(run) : undefined;
  if (known && extra.length === 0) return known;

  const crossed = await run.once(`${round}.crossing-${tests}`, () =>
    tests === 'baseTests'
      ? scratchCommit(run.git, tree, commit, "The base's tests, on the change's code")
      : scratchCommit(run.git, tree, base, "The change's tests, on the base's code"),
  );
  const results = await checkCrossing(run, round, crossed, [...checks, ...extra]);
  // Its tests may be among the checks' too, so they count only where they fail.
  return results.flatMap((result) => {
    if (!extra.some(({ name }) => name === result.name)) return result;
    return blocks(result) ? { ...result, counts: null } : [];
  });
}

/**
 * A baseline may be remembered from a run in another environment, or be older than a tip that has been merged in since.
 * No test is called lost on its word alone: the base is then measured now.
 */
async function trustedBase(run: OpenRun, round: number, runs: Runs, touched: Touched): Promise<Seen[] | undefined> {
  const { base } = requireCandidate(run, round);
  const current = base === run.spec.base.commit ? runs.base : undefined;
  const isOwn = current && baselineIn(run)?.every(({ log }) => log.startsWith(run.folder.dir));
  if (isOwn || run.config.proof === 'off') return current;
  if (lossesOf(runs, touched).length <= lossesOf({ ...runs, base: undefined }, touched).length) return current;
  const results = await run.once(`${round}.base-again`, () => checkCrossing(run, round, base, testingChecks(run)));
  const fresh = seen(run, results);
  return suiteOf(fresh).counts ? fresh : current;
}

function baselineIn(run: OpenRun): CheckRun[] | undefined {
  const results = testingChecks(run).map(({ name }) => baselineOf(run, name));
  return results.every((result) => result !== undefined) ? results : undefined;
}

function resultsIn(run: OpenRun, round: number): CheckRun[] {
  const names = testingChecks(run).map(({ name }) => name);
  return checksOf(run, round).filter(({ name }) => names.includes(name));
}

const seen = (run: OpenRun, checks: CheckRun[]): Seen[] =>
  checks.map((check) => ({
    ...check,
    ...rosterOf(check.log),
    failing: check.failing.map((test) => ({ ...test, name: nameIn(run, test.name) })),
    logTail: logTail(check.log),
  }));
