// Finds what the tests show of a change. No model is asked.
import { blocks, type CheckRun } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import { filesOf } from '../../domain/proof/accounting.js';
import { changedAssertions } from '../../domain/proof/assertions.js';
import { disarmedSteps } from '../../domain/proof/ci.js';
import { newLinesIn } from '../../domain/proof/crossing.js';
import { type Loss, lossesOf, type Runs, type Touched } from '../../domain/proof/losses.js';
import { addsUp, hasStrays, measure } from '../../domain/proof/measured.js';
import { judgeNewTests, type NewTests, skippedAmongNew } from '../../domain/proof/new-tests.js';
import { type Seen, suiteOf } from '../../domain/proof/roster.js';
import { straysIn } from '../../domain/proof/strays.js';
import { suppressionsIn } from '../../domain/proof/suppressions.js';
import { Sources } from '../../domain/proof/vanished.js';
import { baselineOf, blockingChecks } from '../checks/baseline.js';
import { doneWhenCommand } from '../checks/done-when.js';
import { withheldFromTests } from '../environment/withheld.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import type { Proved, Side } from '../steps.js';
import { tryCanaries } from './canary.js';
import { PartedChange, type Subject } from './change.js';
import { codeOf } from './code.js';
import { droppedRedTests } from './earlier-rounds.js';
import { measureReach, type ReachFound } from './reach.js';
import { doneWhenTests, testingChecks } from './testing-checks.js';
import { seen, Trials } from './trials.js';

type Nearest = Pick<ReachFound, 'nearest' | 'route'>;

const UNMEASURED: ReachFound = { reach: null, isLoaded: false, runBy: [] };

/** For a commit whose checks have passed in this round: by default, the round's candidate. */
export async function prove(run: OpenRun, round: number, subject?: Subject): Promise<Proved> {
  const change = await PartedChange.of(run, subject ?? requireCandidate(run, round));
  const trials = new Trials(run, round, change);
  const { crossing, candidate, edits } = change;
  const isOn = run.config.proof !== 'off';

  // These come first, while the worktree is still set up for the commit.
  const { files, unknown } = await codeOf(change);
  const { route, nearest, ...reached } = files && isOn ? await measureReach(trials, files) : UNMEASURED;
  const sung = files && route && (await tryCanaries(trials, files, route));

  // A test that runs by itself can still write over the code, or over another test.
  const wrote = run.events.of('warning').some(({ kind }) => kind === 'check_modified_files');
  const isInDoubt = crossing.isInDoubt || (wrote && crossing.added.length > 0);
  const isSettled = !isInDoubt || !isOn || (!wrote && (await nearestBaseTestsPass(trials, { nearest, route })));
  const baseTests = isSettled ? undefined : await runCrossed(trials, 'baseTests');
  const [baseline, results] = [baselineIn(run), resultsIn(trials)];
  const first: Runs = {
    base: baseline && seen(run, baseline),
    change: seen(run, results),
    crossed: baseTests && seen(run, baseTests),
  };
  const sources = new Sources(crossing.tests, hasStrays(first) ? await change.untouchedTests() : []);
  const touched = { ...crossing, sources, testPaths: change.testPaths, paths: candidate.paths };
  const runs = { ...first, base: await trustedBase(trials, first, touched) };
  const newTests = await judgeOnBase(trials, runs, sources, { nearest, route });
  const measured = measure(runs, touched, newTests);

  const bySettings = isOn ? await failuresWithBaseSettings(trials) : [];
  const settings = [...crossing.settings.keys()];
  const blamed = filesOf(measured.losses);
  const others: Loss[] = [
    ...(sung?.disarmed ?? []).filter(({ name }) => !measured.losses.some((loss) => loss.name.endsWith(name))),
    ...bySettings
      .filter(() => !settings.every((file) => blamed.includes(file)))
      .map(({ name }): Loss => ({ name, how: 'eased', declaredIn: [], files: settings })),
    ...disarmedSteps(edits),
    ...(await droppedRedTests(trials, sources)),
  ];
  const mentions = [run.spec.mode === 'merge' ? '' : run.task.prompt, ...edits.map(({ after = '' }) => after)];
  const isRed = newTests.result === 'failed' || newTests.result === 'unloadable';
  return {
    ...measured,
    losses: [...measured.losses, ...others],
    assertions: changedAssertions(crossing.tests.filter(({ path }) => blamed.includes(path))).map((it) => ({
      ...it,
      before: run.redact(it.before),
      after: it.after && run.redact(it.after),
    })),
    failed: [...(baseTests?.filter(blocks) ?? []), ...bySettings],
    code: {
      ...reached,
      unknown,
      hasCanary: sung?.hasCanary ?? false,
      redCheck: isRed ? undefined : await redCheckAmong(trials, reached.runBy, runs),
      skipped: skippedAmongNew(runs, sources),
      withheld: suiteOf(runs.change).counts?.skipped === 0 ? [] : await withheldFromTests(run),
      suppressions: edits.flatMap(suppressionsIn),
    },
    strays: straysIn(crossing.code, mentions, (edit) => change.isBinary(edit)),
    route,
    checkMs: results.reduce((sum, { durationMs }) => sum + durationMs, 0),
  };
}

/** Where each test file runs by itself, the base's versions of those that the change touches can stand for the suite. */
async function nearestBaseTestsPass(trials: Trials, { nearest, route }: Nearest): Promise<boolean> {
  const { run, change } = trials;
  const baseline = change.candidate.base === run.spec.base.commit ? baselineIn(run) : undefined;
  if (!change.crossing.isContained || !nearest || !route?.without || !baseline) return false;
  if (doneWhenTests(run).length > 0) return false;
  const tree = { ...change.crossed('baseTests'), without: route.without };
  const few = await trials.try({ name: 'baseTests-nearest', tree, checks: testingChecks(run) });
  const whole = { base: seen(run, baseline), change: seen(run, resultsIn(trials)) };
  return addsUp(whole, seen(run, nearest), seen(run, few));
}

async function runCrossed(trials: Trials, tests: Side): Promise<CheckRun[]> {
  const { run, change } = trials;
  const { base, commit } = change.candidate;
  const checks = testingChecks(run);
  // A done_when command that asks for a new test has nothing to say of the base's.
  const extra = (tests === 'baseTests' ? doneWhenTests(run) : []).filter(
    ({ name, command }) => !checks.some((check) => check.name === name) && !change.namesNewFile(command),
  );
  // A change that is all tests has nothing to cross them with, and both its sides have been checked.
  const tree = await change.treeFor(tests);
  const [baseTree, changeTree] = await run.git.resolve(`${base}^{tree}`, `${commit}^{tree}`);
  if (tree === changeTree) return resultsIn(trials);
  const known = tree === baseTree && base === run.spec.base.commit ? baselineIn(run) : undefined;
  if (known && extra.length === 0) return known;

  const results = await trials.try({ name: tests, tree: change.crossed(tests), checks: [...checks, ...extra] });
  // Its tests may be among the checks' too, so they count only where they fail.
  return results.flatMap((result) => {
    if (!extra.some(({ name }) => name === result.name)) return result;
    return blocks(result) ? { ...result, counts: null } : [];
  });
}

/** The change's tests on the base's code: those that it touches, and all of them only if those pass there. */
async function judgeOnBase(
  trials: Trials,
  { base = [], change: passed }: Runs,
  sources: Sources,
  { nearest, route }: Nearest,
): Promise<NewTests> {
  const { run, change } = trials;
  if (newLinesIn(change.crossing.tests).length === 0) return { result: 'none' };
  const checks = testingChecks(run).filter(({ name }) => route?.checks.includes(name));
  if (nearest && route?.without && checks.length > 0) {
    const tree = { ...change.crossed('newTests'), without: route.without };
    const crossed = seen(run, await trials.try({ name: 'newTests-nearest', tree, checks }));
    const found = judgeNewTests({ base, change: seen(run, nearest), crossed }, sources);
    if (found.result === 'failed' || found.result === 'unloadable') return found;
  }
  return judgeNewTests({ base, change: passed, crossed: seen(run, await runCrossed(trials, 'newTests')) }, sources);
}

/** One of the checks that run the changed code, if it fails on the base, or has a test that does. */
async function redCheckAmong(trials: Trials, names: string[], runs: Runs): Promise<string | undefined> {
  const { run, change } = trials;
  const stillRed = suiteOf(runs.change).failing;
  const wasRed = ({ result, failing }: Seen) =>
    result === 'failed' || (result === 'passed' && failing.some(({ name }) => !stillRed.includes(name)));
  const mended = runs.base?.find((check) => names.includes(check.name) && wasRed(check));
  const own = doneWhenCommand(run);
  if (mended || !own || !names.includes(own.name)) return mended?.name;
  const [onBase] = await trials.try({ name: 'done-when', tree: change.crossed('newTests'), checks: [own] });
  return onBase?.name === own.name && onBase.result === 'failed' ? own.name : undefined;
}

/** The checks that pass only by the change's own lint, type or coverage settings. */
async function failuresWithBaseSettings(trials: Trials): Promise<CheckRun[]> {
  const { run, change } = trials;
  const { settings } = change.crossing;
  const checks = blockingChecks(run).filter(({ name }) => baselineOf(run, name)?.result === 'passed');
  if (settings.size === 0 || checks.length === 0) return [];
  const results = await trials.try({ name: 'baseSettings', tree: { on: 'change', overlay: settings }, checks });
  // A new test may need the new settings. Whether the old ones do has been seen already.
  const isAmong = (all: Check[], { name }: CheckRun) => all.some((check) => check.name === name);
  return results.filter((it) => it.result === 'failed' && it.failing.length === 0 && isAmong(checks, it));
}

/**
 * A baseline may be remembered from a run in another environment, or be older than a tip that has been merged in since.
 * No test is called lost on its word alone: the base is then measured now.
 */
async function trustedBase(trials: Trials, runs: Runs, touched: Touched): Promise<Seen[] | undefined> {
  const { run, change } = trials;
  const current = change.candidate.base === run.spec.base.commit ? runs.base : undefined;
  const isOwn = current && baselineIn(run)?.every(({ log }) => log.startsWith(run.folder.dir));
  if (isOwn || run.config.proof === 'off') return current;
  if (lossesOf(runs, touched).length <= lossesOf({ ...runs, base: undefined }, touched).length) return current;
  const tree = { on: 'base', overlay: new Map() } as const;
  const fresh = seen(run, await trials.try({ name: 'base', tree, checks: testingChecks(run) }));
  return suiteOf(fresh).counts ? fresh : current;
}

function baselineIn(run: OpenRun): CheckRun[] | undefined {
  const results = testingChecks(run).map(({ name }) => baselineOf(run, name));
  return results.every((result) => result !== undefined) ? results : undefined;
}

function resultsIn({ run, round, change }: Trials): CheckRun[] {
  const own = run.events
    .of('check.finished')
    .filter((it) => it.round === round && it.commit === change.candidate.commit);
  return testingChecks(run).flatMap(({ name }) => own.findLast(({ check }) => check.name === name)?.check ?? []);
}
