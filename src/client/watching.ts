import * as z from 'zod';
import { watchView } from '../board/watch/view.js';
import { budget, duration, name, wholeNumber } from '../config/fields.js';
import { quoted, validate } from '../config/validate.js';
import { DEFAULT_JOBS, MOST_JOBS } from '../domain/board.js';
import { GafferError, invalidInput } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import { noticeOfSandbox } from '../domain/sandbox.js';
import type { Source } from '../domain/spec.js';
import { lasts, STATE_LABELS, type Watch } from '../domain/watch.js';
import { ForgeRefusal, ForgeShutOut, willPass } from '../forge/errors.js';
import { issuesLabelled } from '../forge/rules/issues.js';
import type { Env } from '../git/git.js';
import { findRepository } from '../git/repository.js';
import { assertChecked } from '../run/admission/safeguards.js';
import { readSource } from '../run/admission/source.js';
import { assertDeliverable, trackerOf } from '../run/delivery/forge.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { WatchFolder } from '../store/watch-folder.js';
import type { ClientContext } from './context.js';
import type { StopWatchOptions, WatchOptions } from './watch.js';

const Flags = z.object({
  label: name
    .refine((label) => !label.includes(','), 'holds a comma, which a tracker would take for two labels.')
    .refine((label) => !STATE_LABELS.includes(label.toLowerCase()), 'is one that Gaffer sets itself. Choose another.'),
  every: duration.refine((ms) => ms >= 1000, 'must be 1 second or more.').prefault('1m'),
  jobs: wholeNumber(1)
    .refine((jobs) => jobs <= MOST_JOBS, `must be ${MOST_JOBS} or less.`)
    .default(DEFAULT_JOBS),
  'total-budget': budget.optional(),
});

const schedules = () => import('../temporal/watch-schedule.js');

export async function startWatch(context: ClientContext, options: WatchOptions): Promise<Watch> {
  const flags = validate(Flags, { ...options, 'total-budget': options.totalBudget }, ([key]) => `--${String(key)}`);
  const { label, every: everyMs, jobs, 'total-budget': totalBudgetUsd } = flags;
  if (isUrl(options.repo ?? ''))
    throw invalidInput('A watch works in a checkout. Clone the repository, and watch there.');
  const { home } = context;
  const env = captureEnvironment(context.env);
  const { source, picked } = await readSource({ ...options, home, env });
  assertChecked(source.config);
  const warnings = [...source.warnings, ...(await assertDeliverable(source, env))];
  for (const message of [...picked, ...warnings.map(({ message }) => `Warning: ${message}`)]) context.notice(message);
  noticeOfSandbox(source.config.sandbox, context.notice);
  const watch = WatchFolder.of(home, source.commonDir, label);
  const trouble = watch.read('trouble');
  if (!(lasts(trouble) && trouble.rateLimit)) await tryTracker(context, source, env, label);

  await context.revive();
  const [client, { name: server }, { scheduleWatch }] = await Promise.all([
    context.client(),
    context.server(),
    schedules(),
  ]);
  // Hosts that share a Temporal may have checkouts at the same path.
  const scheduleId = `gaffer-${watch.id}-${(await home.queue()).replace(/^gaffer-/, '')}`;
  const settings = { label, everyMs, jobs, totalBudgetUsd, preflight: options.preflight ?? true, server, scheduleId };
  await watch.locked(async () => {
    // What was worth a warning today would be stale on a run next week.
    await watch.write('spec', {
      ...settings,
      source: { ...source, warnings: [] },
      startedAt: new Date().toISOString(),
    });
    await watch.write('stopping', undefined);
    await watch.write('env', env);
    // The user may just have mended what went wrong, but cannot have lifted a rate limit.
    if (!watch.read('trouble')?.rateLimit) await watch.write('trouble', undefined);
    for (const issue of watch.issues()) if (issue.trouble) await watch.save({ ...issue, trouble: undefined });
    await scheduleWatch(client, watch);
  }, options.signal);
  return watchView(watch);
}

/** Refuses a token or a repository that cannot work. What will pass is for the watch to wait out. */
async function tryTracker({ notice }: ClientContext, source: Source, env: Env, label: string): Promise<void> {
  try {
    const tracker = await trackerOf(source, env);
    await issuesLabelled(tracker, label);
    await tracker.tryWriting();
  } catch (error) {
    if (error instanceof ForgeRefusal || error instanceof ForgeShutOut) throw invalidInput(error.message);
    if (!willPass(error)) throw error;
    notice(`Warning: ${error.message}`);
  }
}

export async function stopWatch(
  context: ClientContext,
  { label, repo = '.', signal }: StopWatchOptions,
): Promise<Watch> {
  const live = WatchFolder.live(context.home);
  const named = live.filter(({ spec }) => spec.label.toLowerCase() === label.trim().normalize().toLowerCase());
  // By its folder's name first, since the folder may be gone.
  const watch =
    named.find(({ spec }) => spec.source.repo === repo) ??
    (await findRepository(repo, captureEnvironment(context.env)).then(({ commonDir }) =>
      named.find(({ spec }) => spec.source.commonDir === commonDir),
    ));
  if (!watch) {
    throw new GafferError(
      'not_found',
      `Nothing watches ${quoted(label)} in this repository. See "gaffer watch --list".`,
    );
  }
  // Written before the lock is waited for, so that a pass which is under way takes nothing more.
  await watch.write('stopping', { at: new Date().toISOString() });
  const [client, { retireIfIdle }] = await Promise.all([context.client(), schedules()]);
  await watch.locked(() => retireIfIdle(client, watch), signal);
  return watchView(watch);
}

export const listWatches = ({ home }: ClientContext): Watch[] => WatchFolder.live(home).map(watchView);
