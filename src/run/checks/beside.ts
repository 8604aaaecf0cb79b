// The base's checks say whose fault a failure is, which nobody needs to know until the coder is done.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { blocks, type CheckRun } from '../../domain/check.js';
import { appendLine } from '../../files/lines.js';
import { launchFiles } from '../../process/launch.js';
import { Slot } from '../../store/slots.js';
import { runningCoder } from '../agent/steer.js';
import { environmentIn } from '../environment/worktree.js';
import { MustWait, type OpenRun } from '../open-run.js';
import { beginWait, endWait } from '../waiting.js';
import { assertStartable, describeRed, recordBaseline, runBaseline, warnOfRed } from './baseline.js';
import { CHECK_WAIT, clearAfter, inCheckTurn } from './check-worktree.js';
import { missingPrograms, programsOf } from './programs.js';
import { blockingChecks } from './remembered.js';
import { stageForCheck } from './supply.js';

/** Checks that are over this soon are worth waiting for: the coder's first prompt then tells of a red base. */
const HEAD_START_MS = 1000;

/** An index of some 10,000 files, which take longer to check out than the head start lasts. */
const LARGE_INDEX_BYTES = 1_000_000;

class TooSlow extends Error {}

const isQuickToPrepare = ({ config, spec }: OpenRun): boolean =>
  !config.setup && (statSync(join(spec.commonDir, 'index'), { throwIfNoEntry: false })?.size ?? 0) < LARGE_INDEX_BYTES;

/** The baseline, if it can be had at once. Whatever was begun otherwise goes on, for `besideBaseline` to pick up. */
export async function quickBaseline(run: OpenRun): Promise<CheckRun[] | undefined> {
  const patience = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  try {
    return await runBaseline(run.until(patience.signal), {
      inTurn: (_, measure) => {
        const mayBegin = isQuickToPrepare(run) && new Slot(run.folder, 'checks').tryTake(run.config.check_jobs);
        return mayBegin ? measure() : Promise.reject(new TooSlow());
      },
      onPrepared: () => {
        timer = setTimeout(() => patience.abort(new TooSlow()), HEAD_START_MS);
      },
      onResult: (check) => {
        recordBaseline(run, check);
        assertStartable(run, check);
      },
    });
  } catch (error) {
    run.assertOpen();
    if (error instanceof TooSlow || patience.signal.aborted) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** `mayStart` is to be awaited once the coder's worktree is set up, and before the coder is paid. */
type Coding<T> = (run: OpenRun, mayStart: () => Promise<unknown>) => Promise<T>;

/** Does the coding, and beside it the baseline, if preflight has left that. */
export async function besideBaseline<T>(run: OpenRun, coding: Coding<T>): Promise<T> {
  if (!run.stored('preflight')?.beside || run.stored('baseline')) return coding(run, async () => {});
  const over = new AbortController();
  const both = run.until(over.signal);
  const endBoth = (error: unknown) => {
    // Through a rate limit the base's checks are seen out, or they would keep their place for hours.
    if (!(error instanceof MustWait)) over.abort(error);
  };
  const mayStart = async () => (await lacksProgram(run)) && measuring;
  const working = coding(both, mayStart);
  const measuring: Promise<CheckRun[]> = measureBeside(both, working);
  await Promise.all([working.catch(endBoth), measuring.catch(endBoth)]);
  over.signal.throwIfAborted();
  await run.once('baseline', async () => ({ hints: await warnOfRed(run, await confirmed(run, await measuring)) }));
  return working;
}

async function measureBeside(run: OpenRun, coding: Promise<unknown>): Promise<CheckRun[]> {
  let staging: Promise<void> | undefined;
  const results = await runBaseline(run, {
    inTurn: (_, measure) => takeTurn(run, coding).then(measure),
    // The baseline has taken the copy of the set-up that was ready. If this one fails, the check makes its own.
    onPrepared: () => {
      staging = stageForCheck(run).catch(() => {});
    },
    onResult: (check) => (blocks(check) ? assertStartable(run, check) : recordBaseline(run, check)),
  });
  const red = results.filter(blocks).map((check) => describeRed(run, check));
  const coder = runningCoder(run);
  if (red.length > 0 && coder) {
    await run.once('told-of-base', () => {
      const text = `Gaffer ran the checks without your change, while you worked. ${red.join(' ')} Unless a port or a database that you were using caused that, it is not your doing. Continue with the task.`;
      appendLine(launchFiles(run.launchDir(coder.launch)).inbox, { text });
      return true;
    });
  }
  await Promise.all([staging, clearAfter(run, 0)]);
  return results;
}

/** The run is not waiting while its coder works, so the wait for a turn shows only once `coding` is over. */
async function takeTurn(run: OpenRun, coding: Promise<unknown>): Promise<void> {
  const slot = new Slot(run.folder, 'checks');
  if (slot.tryTake(run.config.check_jobs)) return;
  const taken = slot.take(run.config.check_jobs, run.signal).then(() => 'turn');
  const coded = coding.then(() => 'coder').catch(() => taken);
  if ((await Promise.race([taken, coded])) === 'coder') beginWait(run, { ...CHECK_WAIT, until: null });
  await taken;
  endWait(run, CHECK_WAIT.reason);
}

/** The coder may have held a port or a database, so red counts only once it is seen again without the coder. */
function confirmed(run: OpenRun, results: CheckRun[]): Promise<CheckRun[]> | CheckRun[] {
  if (!results.some(blocks)) return results;
  return runBaseline(run, { inTurn: inCheckTurn, variant: 'alone', onResult: (check) => recordBaseline(run, check) });
}

/** Only a run can tell for sure, so a program that is not found means waiting for the baseline, and no more. */
async function lacksProgram(run: OpenRun): Promise<boolean> {
  if (run.events.of('agent.started').length > 0) return false;
  const { checkout, editable } = run.spec;
  const worktree = run.worktree('coder').dir;
  const programs = blockingChecks(run).flatMap(({ command }) => programsOf(command));
  const { PATH } = environmentIn({ worktree, checkout, editable, env: run.env });
  return (await missingPrograms(programs, worktree, run.env, PATH)).length > 0;
}
