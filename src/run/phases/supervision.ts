import { supervisorPrompt } from '../../agents/prompts/roles.js';
import type { Agent } from '../../domain/config.js';
import { codeOf, messageOf } from '../../domain/errors.js';
import type { EventOf } from '../../domain/events.js';
import { type Assessment, assessmentSchema, parseAssessment } from '../../domain/judge/supervision.js';
import { ending } from '../../domain/outcome.js';
import { clip } from '../../domain/text.js';
import { changeSummary } from '../../git/history.js';
import { endLaunch } from '../../process/custody.js';
import { runAttempt } from '../agent/attempt.js';
import { briefingFor } from '../agent/briefing.js';
import { runningCoder, steer } from '../agent/steer.js';
import { launchKey } from '../launches.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { candidateOf, objectionTo } from '../rounds.js';
import { liveTree } from '../saving.js';
import { lastOutputAt, recentActivity } from '../transcript.js';
import { startOf } from '../workspace.js';

const TIMEOUT_MS = 5 * 60_000;
const MESSAGE_LENGTH = 4000;
const SUPERVISOR = { role: 'supervisor', name: 'supervisor' } as const;

type Coder = EventOf<'agent.started'>;

/** Has the supervisor make the run's `number`th assessment of the running coder, and acts on its answer. */
export async function supervise(run: OpenRun, round: number, number: number): Promise<undefined> {
  const { supervisor } = run.config;
  const key = launchKey({ ...SUPERVISOR, round, commit: startOf(run, round) }, number);
  // Stored, so that after a crash the answer is not taken to be about a later coder.
  const coder = run.stored(`${key}.coder`) ?? runningCoder(run);
  if (!supervisor || !coder) return;
  await run.once(`${key}.coder`, () => coder);

  try {
    const assessment = await assess(run, key, supervisor, coder);
    if (!assessment) return;
    const { action } = assessment;
    const message = clip(assessment.message, MESSAGE_LENGTH);
    run.record({ type: 'supervisor.assessed', round, action, message }, key);
    if (action === 'steer') steer(run, message, 'supervisor', key);
    if (action === 'stop') throw new RunEnded(ending('stopped', 'supervisor', message || 'The supervisor said stop.'));
  } catch (error) {
    if (error instanceof RunEnded || run.signal.aborted) throw error;
    // The coder finished just before its steer.
    if (codeOf(error) === 'refused') return;
    // Whatever went wrong, the next assessment must not find this one running.
    await endLaunch(run.launchDir(key), { until: Date.now() + run.config.grace });
    const message = `The supervisor gave no assessment: ${clip(messageOf(error), 500)}`;
    // One that is broken fails every time, so a round gets one warning.
    run.record({ type: 'warning', kind: 'supervisor_failed', message }, `supervisor_failed:${round}`);
  }
}

/** Undefined when the coder finishes first: the answer is then not worth waiting or paying for. */
async function assess(run: OpenRun, key: string, agent: Agent, coder: Coder): Promise<Assessment | undefined> {
  const { round } = coder;
  const objection = objectionTo(run, round - 1);
  const base = objection?.merge ?? candidateOf(run, round - 1)?.base ?? run.spec.base.commit;
  // The coder may be doing anything to its worktree, and its activity is still worth a look.
  const diffSummary = await liveTree(run, round)
    .then((tree) => changeSummary(run.git, base, tree))
    .catch(messageOf);
  const isMoot = () => runningCoder(run)?.launch !== coder.launch;
  const { end } = await runAttempt(run, key, {
    ...SUPERVISOR,
    round,
    agent,
    cwd: run.folder.worktree('supervisor'),
    schema: assessmentSchema,
    timeoutMs: TIMEOUT_MS,
    isMoot,
    prompt: () =>
      supervisorPrompt({
        briefing: briefingFor(run.folder, 'supervisor'),
        feedback: objection?.feedback,
        workingMs: Date.now() - Date.parse(coder.at),
        silentMs: Date.now() - lastOutputAt(run.folder, coder),
        recent: recentActivity(run.folder, coder),
        diffSummary,
      }),
  });
  if (isMoot()) return undefined;
  if (end.result !== 'completed') throw new Error('message' in end ? end.message : 'it was cut off.');
  const parsed = parseAssessment(end);
  if ('violations' in parsed) throw new Error(parsed.violations.join(' '));
  return parsed.value;
}
