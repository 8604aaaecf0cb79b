// A task's work outlives its runs. These rules say where it stands, and every screen shows what they say.
import { mainStep } from './next.js';
import type { Reason, Status } from './outcome.js';
import { earnsVerified } from './proof/proof.js';
import type { Run, WorkState } from './run.js';

/** Why the latest merge could not land a run's work. */
export interface Left {
  target: string;
  message: string;
  /** The log of the check that failed. */
  log?: { runId: string; name: string };
}

export interface Facts {
  /** Of the task's latest run. */
  outcome: { status: Status; reason?: Reason } | null;
  /** What git says now. */
  landed?: boolean;
  discarded?: boolean;
  left?: boolean;
  /** Whether work that it was built on has been changed or given up, or cannot land. */
  outdated?: boolean;
}

export function stateOf({ outcome, landed, discarded, left, outdated }: Facts): WorkState {
  if (!outcome) return 'running';
  if (landed || outcome.status === 'already_done') return 'landed';
  // Work that has moved is another host's, and what is left here needs nobody.
  if (discarded || outcome.reason === 'moved') return 'discarded';
  if (outcome.reason === 'needs_input') return 'question';
  if (outcome.status !== 'shipped' || left) return 'failed';
  return outdated ? 'stale' : 'ready';
}

/** Whether work in this state waits for a person. */
export const needsPerson = (state: string | null): boolean =>
  state === 'question' || state === 'failed' || state === 'stale' || state === 'ready';

/** Whether a run's own records say that its work landed. That stands only where git cannot be asked. */
export const wasLanded = ({ outcome, deliver, settlement }: Run): boolean =>
  settlement?.result === 'integrated' || (outcome?.status === 'shipped' && deliver === 'merge');

/** By today's rules, which a release that measured less did not apply. */
export const isVerifiedWork = ({ outcome, proof }: Pick<Run, 'outcome' | 'proof'>): boolean =>
  outcome?.reason === 'verified' && earnsVerified(proof);

/** A run with the state that its own records give, for where there is no repository to look at. */
export function asRecorded(run: Run): Run {
  const facts = { outcome: run.outcome, landed: wasLanded(run), discarded: run.settlement?.result === 'discarded' };
  const hasWork = (run.mode === 'task' || run.mode === 'plan') && run.outcome?.reason !== 'moved';
  return { ...run, state: hasWork ? stateOf(facts) : null };
}

export interface Work {
  /** The task's latest run. Its commit is the work, and its checks, proof and findings are the evidence for that. */
  run: Run;
  state: WorkState;
  left?: Left;
  /** What stands in its way, where its run's outcome does not say. */
  note?: string;
  /** The command that moves it on. */
  next: string[];
  /** Whether that command is a merge. */
  isToMerge?: true;
  /** The first few runs that must land before it, needs first. */
  after: string[];
}

/** The work of another task, and the run of that task on which this one was built. */
export interface Need {
  work: Work;
  builtOn: Pick<Run, 'id' | 'commit'>;
}

/** A command names this many needs, and beyond that their board. */
const NAMED_NEEDS = 2;

export function workOf(run: Run, { landed, left, needs }: { landed: boolean; left?: Left; needs: Need[] }): Work {
  const unsound = needs.filter(flawIn);
  const discarded = run.settlement?.result === 'discarded';
  const state = stateOf({ outcome: run.outcome, landed, discarded, left: !!left, outdated: unsound.length > 0 });
  const before = needs.flatMap(({ work }) => (work.state === 'ready' ? [...work.after, work.run.id] : []));
  const work = { run, state, after: [...new Set(before)].slice(0, NAMED_NEEDS + 1) };

  const [cause] = unsound;
  const own = mainStep({ ...run, state });
  if (state === 'failed' && left) {
    return { ...work, left, note: `It was not merged. ${left.message}`, next: ['gaffer', 'retry', run.id] };
  }
  if (cause && (state === 'stale' || own[1] === 'merge')) {
    const note = `It was built on run ${cause.builtOn.id} of ${cause.work.run.task.id}, which ${flawIn(cause)}.`;
    return { ...work, note, next: refresh(run, unsound) };
  }
  if (own[1] !== 'merge') return { ...work, next: own };
  const names = work.after.length > NAMED_NEEDS && run.boardId ? [run.boardId] : [...work.after, run.id];
  return { ...work, isToMerge: true, next: ['gaffer', 'merge', ...names] };
}

function flawIn({ work: { run, state }, builtOn }: Need): string | undefined {
  if (state === 'discarded') return 'was discarded';
  if (run.commit === builtOn.commit && (state === 'ready' || state === 'landed')) return undefined;
  if (run.id !== builtOn.id) return 'has been retried since';
  return state === 'stale' ? 'is stale' : 'could not be merged';
}

/** Stale work can be brought up to date once all that it needs is sound again. */
function refresh(run: Run, unsound: Need[]): string[] {
  const first = unsound
    .map(({ work }) => work)
    .filter(({ state }) => !['ready', 'landed', 'discarded'].includes(state));
  if (!first[0]) return ['gaffer', 'retry', run.id];
  // A board sees to failures and to what is stale, in order, but it answers no question.
  const board = ['gaffer', 'retry', run.boardId ?? ''];
  const isForBoard = ({ state, next }: Work) =>
    state === 'failed' || (state === 'stale' && next.length === board.length && next[1] === 'retry');
  return (first.find((it) => !isForBoard(it)) ?? (run.boardId ? { next: board } : first[0])).next;
}
