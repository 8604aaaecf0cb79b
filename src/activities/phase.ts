import { setTimeout as sleep } from 'node:timers/promises';
import { Context, log } from '@temporalio/activity';
import { abridged } from '../domain/abridged.js';
import { codeOf, isShortage, messageOf } from '../domain/errors.js';
import { final, type Halt } from '../domain/objection.js';
import { type Ending, ending } from '../domain/outcome.js';
import { clip } from '../domain/text.js';
import type { PhaseResult } from '../domain/workflow-interface.js';
import { until } from '../files/watch.js';
import { fence } from '../run/ending/fence.js';
import { noteContact } from '../run/failover/contact.js';
import { secureProgress } from '../run/failover/lease.js';
import { MustWait, type OpenRun, RunEnded } from '../run/open-run.js';
import { beginWait } from '../run/waiting.js';
import type { Home } from '../store/home.js';
import { heartbeating, heartbeatOf, openOwnRun } from './context.js';
import type { AtRound } from './types.js';

/** A fault that comes back this often is not worth another retry. A worker's death is not counted. */
const MOST_FAULTS = 3;

/** Nothing can be recorded until there is room again, so the run waits for that. A keeper passes these on as text. */
const NO_ROOM = /\b(ENOSPC|EDQUOT|EROFS)\b/;

/** How long git gets to finish after the fence. A delivery may be updating the user's files, so it gets far longer. */
const GIT_MS = 1000;
const DELIVERY_MS = 60_000;

type Phase<Input> = (run: OpenRun, input: Input) => Promise<Halt | undefined>;

interface RunningPhase {
  letGo: AbortController;
  done: Promise<unknown>;
}

/** Makes an activity of a phase. It only observes the run's processes, so a retry is a reattachment. */
export function asActivity<Input extends AtRound & { number?: number }>(home: Home, phase: Phase<Input>) {
  const attempts = new Map<string, RunningPhase>();
  const faults = new Map<string, number>();

  /** After a Reset the workflow asks for phases that are over, while the run is at work on a later one, or has ended. */
  async function answerOf(run: OpenRun, input: Input): Promise<Halt | undefined> {
    if (run.folder.has('outcome')) run.assertOpen();
    // An assessment's number is the workflow's own, and after a Reset it may mean another.
    if (input.number) return redacted(run, await phase(run, input));
    const { activityType } = Context.current().info;
    const answer = async () => redacted(run, await phase(run, input)) ?? null;
    const halt = (await run.once(`answer-${input.round}-${activityType}`, answer)) ?? undefined;
    // A run that is about to end pushes its last checkpoint then.
    if (!halt || halt.answerable) await secureProgress(run);
    return halt;
  }

  async function attempt(run: OpenRun, input: Input): Promise<Omit<PhaseResult, 'run'>> {
    const { id } = input;
    try {
      const halt = await answerOf(run, input);
      faults.delete(id);
      return { halt };
    } catch (error) {
      if (error instanceof MustWait) {
        beginWait(run, error.wait);
        return { wait: error.wait };
      }
      let reason = run.folder.read('ending') ?? expectedEnding(error);
      if (!reason) {
        run.signal.throwIfAborted();
        const message = run.redact(messageOf(error));
        log.warn('A phase failed', { run: id, message });
        if (NO_ROOM.test(message)) warnOfStorage(run);
        else if (!isShortage(message)) faults.set(id, (faults.get(id) ?? 0) + 1);
        if ((faults.get(id) ?? 0) < MOST_FAULTS) throw new Error(message);
        reason = ending('errored', 'internal', clip(message, 2000));
      }
      faults.delete(id);
      // With a full disk the fence must wait for the ending, which is retried until there is room.
      return {
        halt: final(await fence(run, reason).catch(() => ({ ...reason, message: run.redact(reason.message) }))),
      };
    }
  }

  return async (input: Input): Promise<PhaseResult> => {
    const letGo = new AbortController();
    const run = openOwnRun(home, input.id, letGo.signal);
    if (run.spec.lease) noteContact(input.id);
    const { cancellationSignal } = Context.current();
    cancellationSignal.addEventListener('abort', () => letGo.abort(cancellationSignal.reason));
    const over = new AbortController();
    abortWhenFenced(run, letGo, over.signal).catch(() => {});

    // Temporal may give up on an attempt that is still alive here, after an outage of its own, say.
    const previous = attempts.get(input.id);
    previous?.letGo.abort(new Error('A later attempt took over.'));
    const done = heartbeating(
      () => heartbeatOf(run),
      () => Promise.allSettled([previous?.done]).then(() => attempt(run, input)),
    );
    attempts.set(input.id, { letGo, done });
    try {
      const { halt, wait } = await done;
      return { run: abridged(run.folder.view()), halt, wait };
    } finally {
      letGo.abort();
      over.abort();
      if (attempts.get(input.id)?.done === done) attempts.delete(input.id);
    }
  };
}

const redacted = (run: OpenRun, halt?: Halt): Halt | undefined =>
  halt && { ...halt, ending: { ...halt.ending, message: run.redact(halt.ending.message) } };

/** Cancellation comes only with a heartbeat. The fence is seen at once. */
async function abortWhenFenced(run: OpenRun, letGo: AbortController, over: AbortSignal): Promise<void> {
  const fenced = await until(run.folder.dir, () => run.folder.read('ending'), { signal: over, everyMs: 5000 });
  letGo.abort(new RunEnded(fenced));
  // The ending waits for git work that has begun, so a filter or a remote that hangs must not hold it for ever.
  const delivering = run.events.of('phase.started').at(-1)?.phase === 'delivering';
  for (;;) {
    await sleep(delivering ? DELIVERY_MS : Math.max(run.config.grace, GIT_MS), undefined, { signal: over });
    await run.endGitCommands();
  }
}

function warnOfStorage(run: OpenRun): void {
  try {
    run.warn({ kind: 'storage', message: 'The run waits, since a disk is full or read-only. See "gaffer doctor".' });
  } catch {
    // It is the home's own disk, rather than the repository's.
  }
}

function expectedEnding(error: unknown): Ending | undefined {
  if (error instanceof RunEnded) return error.ending;
  return codeOf(error) === 'git_failed' ? ending('errored', 'git_failed', clip(messageOf(error), 2000)) : undefined;
}
