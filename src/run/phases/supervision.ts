import { supervisorPrompt } from '../../agents/prompts/index.js';
import { messageOf } from '../../domain/errors.js';
import { assessmentSchema, parseAssessment } from '../../domain/judge/supervision.js';
import { ending } from '../../domain/outcome.js';
import { clip } from '../../domain/text.js';
import { uncommittedSummary } from '../../git/history.js';
import { awaitExit, endLaunch } from '../../process/custody.js';
import { attend } from '../agent/attend.js';
import { briefingFor } from '../agent/briefing.js';
import { runningCoder, steer } from '../agent/steer.js';
import { launchKey } from '../launches.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { recentActivity } from '../transcript.js';
import { startOf } from '../workspace.js';

const TIMEOUT_MS = 5 * 60_000;

/** Has the supervisor assess the running coder, for the `number`th time in this round, and acts on its answer. */
export async function supervise(run: OpenRun, round: number, number: number): Promise<undefined> {
  const name = { role: 'supervisor', name: 'supervisor', round, commit: startOf(run, round) } as const;
  const key = launchKey(name, number);
  const dismiss = () => endLaunch(run.launchDir(key), { until: Date.now() + run.config.grace });
  const { supervisor: agent } = run.config;
  const coder = runningCoder(run);
  if (!agent || !coder) return void (await dismiss());

  // An answer about a coder that has finished would be dropped, so it is not worth waiting or paying for.
  const assessed = new AbortController();
  awaitExit(run.launchDir(coder.launch), { signal: assessed.signal })
    .then(dismiss)
    .catch(() => {});
  try {
    const diffSummary = await uncommittedSummary(run.worktree('coder').git, run.spec.base.commit);
    const { end } = await attend(run, key, {
      ...name,
      agent,
      cwd: run.folder.worktree('supervisor'),
      schema: assessmentSchema,
      timeoutMs: TIMEOUT_MS,
      prompt: () =>
        supervisorPrompt({
          briefing: briefingFor(run.folder, 'supervisor'),
          recent: recentActivity(run.folder, coder),
          diffSummary,
        }),
    });
    if (runningCoder(run)?.launch !== coder.launch) return;
    if (end.result !== 'completed') throw new Error('message' in end ? end.message : 'its keeper was lost');
    const parsed = parseAssessment(end);
    if ('violations' in parsed) throw new Error(parsed.violations.join(' '));

    const { action, message } = parsed.value;
    run.record({ type: 'supervisor.assessed', round, action, message }, key);
    if (action === 'steer') steer(run, message, 'supervisor', key);
    if (action === 'stop')
      throw new RunEnded(ending('stopped', 'supervisor', clip(message, 2000) || 'The supervisor stopped the run.'));
  } catch (error) {
    if (error instanceof RunEnded || run.signal.aborted) throw error;
    await dismiss();
    run.warn({
      kind: 'supervisor_failed',
      message: `The supervisor gave no assessment: ${clip(messageOf(error), 500)}`,
    });
  } finally {
    assessed.abort();
  }
}
