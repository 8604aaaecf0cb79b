import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../domain/limits.js';
import { packageFile } from '../../files/package.js';
import { namesIn } from '../../files/records.js';
import { until } from '../../files/watch.js';
import { type BranchMove, Lander, type Landing } from '../../git/landing.js';
import { awaitExit, endLaunch } from '../../process/custody.js';
import { type Exit, isClaimed, launch, launchFiles, readExit } from '../../process/launch.js';
import { describeExit } from '../../process/records.js';
import type { RunFolder } from '../../store/run-folder.js';
import type { OpenRun } from '../open-run.js';

/** A filter that hangs must not hold a landing for ever, nor a stop for long. */
const LANDING_MS = 30 * 60_000;
const AFTER_FENCE_MS = 60_000;
const GRACE_MS = 10_000;

/**
 * Moves a local branch in a launch of its own, which outlives the worker. It lies apart from the run's other launches,
 * since an ending sees it out instead of ending it. It is the first run's, and the caller holds the locks of all.
 */
export async function landLocally(runs: [OpenRun, ...OpenRun[]], { ref, from, to }: Landing): Promise<BranchMove> {
  const [run] = runs;
  await finishLandings(run);
  return JSON.parse(await runLander(run, [ref, from, to], runs));
}

/** Waits for a landing that is under way, and finishes or undoes one that was cut off. `carriers` took this run along. */
export async function finishLandings(run: OpenRun, carriers: RunFolder[] = []): Promise<void> {
  const launches = [run.folder, ...carriers].flatMap(launchesOf).filter(isClaimed);
  for (const dir of launches) await seeOut(run, dir);
  if (launches.length > 0 && new Lander(run.spec.commonDir, run.env).isUnfinished) await runLander(run, []);
}

const launchesOf = (folder: RunFolder): string[] =>
  namesIn(folder.path('landers')).map((name) => folder.path('landers', name));

async function runLander(run: OpenRun, args: string[], fenced: OpenRun[] = []): Promise<string> {
  const dir = run.folder.path('landers', String(launchesOf(run.folder).length + 1));
  await launch(dir, {
    argv: [process.execPath, packageFile('dist/bin/lander.js'), run.spec.commonDir, run.spec.checkout, ...args],
    cwd: '/',
    // The submitter's options are for their own Node programs.
    env: { ...run.env, NODE_OPTIONS: '' },
    deadline: Number.MAX_SAFE_INTEGER,
    timeoutMs: LANDING_MS,
    graceMs: GRACE_MS,
    outputLimit: LIMITS.outputBytes,
    // A keeper that is slow to start must not land behind an ending's back. Mending is never fenced.
    fence: fenced.map(({ folder }) => folder.file('ending')),
  });
  const exit = await seeOut(run, dir);
  const { stdout, stderr } = launchFiles(dir);
  if (exit.kind === 'exited' && exit.code === 0) return readFileSync(stdout, 'utf8');
  throw new Error(`The landing ${describeExit(exit)}. ${readFileSync(stderr, 'utf8')}`.trim());
}

async function seeOut(run: OpenRun, dir: string): Promise<Exit> {
  const exit = readExit(dir);
  if (exit) return exit;
  const over = new AbortController();
  const { signal } = over;
  until(run.folder.dir, () => run.folder.read('ending'), { signal, everyMs: 5000 })
    .then(() => sleep(AFTER_FENCE_MS, undefined, { signal }))
    .then(() => endLaunch(dir, { until: Date.now() + 2 * GRACE_MS }))
    .catch(() => {});
  return awaitExit(dir, { signal: run.signal }).finally(() => over.abort());
}
