// A run's side of the task's ref: it pushes checkpoints there for as long as no later run has taken it.
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../domain/errors.js';
import { type Checkpoint, NO_FAILOVER } from '../../domain/failover.js';
import { type Ending, isOutcome, MOVED, type Outcome } from '../../domain/outcome.js';
import { readRecord, replaceFile } from '../../files/records.js';
import { type Seen, TaskRef } from '../../git/checkpoint.js';
import type { BranchMove } from '../../git/landing.js';
import { type Bounds, ORIGIN, type RefUpdate, RemoteFailure } from '../../git/remote.js';
import { withLock } from '../../process/lock.js';
import type { RunFolder } from '../../store/run-folder.js';
import { lookAgain } from '../delivery/patience.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { endWait } from '../waiting.js';
import { hadContactSince } from './contact.js';
import { type Progress, progressOf } from './progress.js';

/** Neither a start nor an ending can wait long for a remote. */
const BRIEF_MS = 20_000;

const seenFile = (folder: RunFolder) => folder.path('checkpoint.json');

/** The task's ref, for a run that has a lease. */
export const taskRefOf = ({ git, spec }: Pick<OpenRun, 'git' | 'spec'>, bounds?: Bounds): TaskRef | undefined =>
  spec.lease && new TaskRef(git, spec.task.id, spec.lease, bounds);

class HeldRef {
  private constructor(
    readonly run: OpenRun,
    readonly ref: TaskRef,
    private readonly granted: number,
    private readonly signal?: AbortSignal,
  ) {}

  /** Undefined for a run that has no checkpoints. */
  static of(run: OpenRun, signal?: AbortSignal): HeldRef | undefined {
    const ref = run.stored('leased') ? taskRefOf(run, { signal }) : undefined;
    return ref && new HeldRef(run, ref, run.spec.lease?.granted ?? 0, signal);
  }

  /** Only a shortcut: a push from a stale tip fails, and the remote is then asked. */
  get seen(): Seen | undefined {
    return readRecord<Seen>(seenFile(this.run.folder));
  }

  /** Nothing may overwrite the word that the work was delivered. */
  get isClosed(): boolean {
    return this.seen?.checkpoint?.ending?.status === 'shipped';
  }

  alone<T>(work: () => Promise<T>): Promise<T> {
    return withLock(this.run.folder.path('lease-lock'), work, { signal: this.signal });
  }

  remember(seen: Seen): Promise<void> {
    return replaceFile(seenFile(this.run.folder), JSON.stringify(seen));
  }

  checkpoint(progress: Progress): Checkpoint {
    return JSON.parse(JSON.stringify({ ...progress, granted: this.granted }));
  }

  /** Whether the ref is still this run's. One that is gone was removed by whoever finished the work. */
  async isHeld(): Promise<boolean> {
    const tip = await this.ref.tip();
    if (tip && tip === this.seen?.tip) return true;
    const seen = await this.ref.read();
    if (seen?.checkpoint?.granted !== this.granted) return false;
    await this.remember(seen);
    return true;
  }

  /** False if the ref is no longer this run's. */
  push(ending?: Ending): Promise<boolean> {
    return this.alone(async () => {
      while (!this.isClosed) {
        const { seen } = this;
        const checkpoint = this.checkpoint(await progressOf(this.run, ending));
        if (isDeepStrictEqual(checkpoint, seen?.checkpoint) || (seen?.checkpoint?.ending && !checkpoint.ending)) break;
        const next = await this.ref.commit(checkpoint);
        if (await this.ref.swap(seen, next)) return this.remember(next).then(() => true);
        if (!(await this.isHeld())) return false;
      }
      return true;
    });
  }

  /** Notes in the checkpoint that this run announces `ending`. False if the ref is no longer this run's. */
  claimAnnouncement(ending: Ending): Promise<boolean> {
    return this.alone(async () => {
      for (let { seen } = this; !seen?.checkpoint?.announced; { seen } = this) {
        const last = (this.isClosed && seen?.checkpoint) || (await progressOf(this.run, ending));
        const next = await this.ref.commit(this.checkpoint({ ...last, announced: true }));
        if (await this.ref.swap(seen, next)) await this.remember(next);
        else if (!(await this.isHeld())) return false;
      }
      return true;
    });
  }
}

/** Takes the task's ref for a new run, which shows whether the remote allows such refs. It can be repeated. */
async function claim(run: OpenRun, bounds: Bounds): Promise<void> {
  const ref = taskRefOf(run, bounds);
  if (!ref) return;
  await run.once('leased', async () => {
    try {
      const seen = await ref.take(() => progressOf(run));
      if (seen) await replaceFile(seenFile(run.folder), JSON.stringify(seen));
      return true;
    } catch (error) {
      if (!(error instanceof RemoteFailure) || error.passing) throw error;
      const message = `No other host can resume this run, since ${ORIGIN} refuses its checkpoints. ${error.message}`;
      run.warn({ kind: NO_FAILOVER, message });
      return false;
    }
  });
}

/** For a start, which does not wait for a remote that is out of reach. The run's first phase does. */
export const tryClaim = (run: OpenRun): Promise<void> =>
  claim(run, { timeoutMs: BRIEF_MS }).catch((error) =>
    error instanceof RemoteFailure ? undefined : Promise.reject(error),
  );

/** False if another host has taken the work. A push that the remote refuses costs only that checkpoint. */
export async function pushCheckpoint(run: OpenRun): Promise<boolean> {
  try {
    return (await HeldRef.of(run, run.signal)?.push()) ?? true;
  } catch (error) {
    if (!(error instanceof RemoteFailure) || error.passing) throw error;
    run.warn({ kind: 'checkpoint_refused', message: `Another host would resume from older work. ${error.message}` });
    return true;
  }
}

/** Between two phases. The run waits for the remote, or it would pay for work that the loss of its host would undo. */
export async function secureProgress(run: OpenRun): Promise<void> {
  if (!run.spec.lease) return;
  try {
    await claim(run, { signal: run.signal });
    if (!(await pushCheckpoint(run))) throw new RunEnded(MOVED);
    endWait(run, 'remote');
  } catch (error) {
    if (!(error instanceof RemoteFailure)) throw error;
    throw lookAgain(run, 'remote', `Waiting for ${ORIGIN}, to push a checkpoint: ${error.message}`);
  }
}

export async function holdsLease(run: OpenRun): Promise<boolean> {
  const held = HeldRef.of(run, run.signal);
  return !held || held.isClosed || held.alone(() => held.isHeld());
}

/** Pushes a run's last checkpoint. Answers with how the run ends, which is otherwise if its work has moved. */
export async function withLastCheckpoint(run: OpenRun, ending: Ending): Promise<Ending> {
  const push = async () => (await HeldRef.of(run, AbortSignal.timeout(BRIEF_MS))?.push(ending)) ?? true;
  const isOwn = await run.orWarn('checkpoint_missed', 'Its last checkpoint was not pushed', push);
  // Whoever has the ref of a run that had ended is a person's retry.
  return isOwn === false && !isOutcome(ending) ? MOVED : ending;
}

/** A task that moves at its very end has two runs with one outcome. The ref decides which of them announces it. */
export async function mayAnnounce(run: OpenRun): Promise<boolean> {
  const { spec, folder } = run;
  const { at: _, ...ending } = folder.read('outcome') as Outcome;
  if (folder.hasMoved || spec.retry?.carried?.announced) return false;
  const held = HeldRef.of(run, AbortSignal.timeout(BRIEF_MS));
  if (!held) return true;
  return run.once('announces', () =>
    held.claimAnnouncement(ending).catch(async (error) => {
      // Without the remote only Temporal can say that the task has not moved, by asking for this end again.
      const since = await run.once('announces-in-doubt', Date.now);
      const isRefused = error instanceof RemoteFailure && !error.passing;
      if (isRefused || ending.status === 'stopped' || Date.now() >= run.deadline || hadContactSince(spec.id, since))
        return true;
      throw error;
    }),
  );
}

/** For work that has landed or been given up. A ref that stays is only clutter. */
export async function dropCheckpoint(run: Pick<OpenRun, 'git' | 'spec'>, notice?: (message: string) => void) {
  const ref = taskRefOf(run, { timeoutMs: BRIEF_MS });
  await ref?.remove().catch((error) => notice?.(`${ref.name} stays at ${ORIGIN}: ${messageOf(error)}`));
}

/**
 * Has `push` deliver the work of `runs` together with an update of each one's ref, so that it fails once any has been
 * taken. `closing` says what a checkpoint is to add. The first run ends if it is its own ref that was taken.
 */
export async function underLease(
  runs: [OpenRun, ...OpenRun[]],
  push: (along: RefUpdate[]) => Promise<BranchMove>,
  closing: (run: OpenRun) => Partial<Progress> = () => ({}),
): Promise<BranchMove> {
  const held = runs.flatMap((run) => HeldRef.of(run) ?? []);
  const attempt = async (): Promise<BranchMove> => {
    const moves = [];
    for (const each of held) {
      // Git sends no update that changes nothing, and the remote would then not look at the lease.
      const checkpoint = { ...(await progressOf(each.run)), ...closing(each.run), after: each.seen?.tip };
      moves.push({ each, from: each.seen, to: await each.ref.commit(each.checkpoint(checkpoint)) });
    }
    const move = await push(moves.map(({ each, from, to }) => each.ref.update(from, to)));
    let isStale = false;
    for (const { each, from, to } of moves) {
      if (move.result === 'moved' && (await each.ref.tip()) === to.tip) await each.remember(to);
      else if (await each.isHeld()) isStale ||= each.seen?.tip !== from?.tip;
      else if (each.run === runs[0]) throw new RunEnded(MOVED);
      else {
        await each.run.folder.keepFirst('ending', MOVED);
        return { result: 'overtaken' };
      }
    }
    return isStale && move.result === 'refused' ? attempt() : move;
  };
  return held.reduce((inner, each) => () => each.alone(inner), attempt)();
}
