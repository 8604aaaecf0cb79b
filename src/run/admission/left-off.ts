// Where an ended run left off, as its retry needs to know it.
import { findingsFeedback } from '../../agents/prompts/feedback.js';
import { TurnReader } from '../../agents/turn.js';
import type { Objection } from '../../domain/objection.js';
import type { EndedRun } from '../../domain/run.js';
import { type Retry, startsFinished } from '../../domain/spec.js';
import { clip } from '../../domain/text.js';
import type { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';
import { isVerified } from '../phases/verification.js';
import { objectionTo } from '../rounds.js';

const MOST_COMMITS = 30;

const coderLaunches = (run: OpenRun) => run.events.of('agent.started').filter(({ role }) => role === 'coder');

export function standingObjection(old: OpenRun, { round, outcome }: EndedRun): Objection | undefined {
  const latest = objectionTo(old, round);
  if (latest) return latest;
  // Findings that blocked nothing are still what a retry's text is likely to refer to.
  const judgement = judgementOf(old, round);
  if (judgement) {
    const open = judgement.findings.some(({ dismissed }) => !dismissed);
    return open ? { ending: outcome, feedback: findingsFeedback(judgement) } : undefined;
  }
  // The last round was cut short. What it was meant to answer stands, unless the checks have shown it answered.
  const earlier = objectionTo(old, round - 1);
  const answered = isVerified(old, round) && (earlier?.ending.reason !== 'blockers' || outcome.status === 'shipped');
  return answered ? undefined : earlier;
}

/** Whether the coder saw its last turn through, and nothing has been held against what it left. */
export function coderHadFinished(old: OpenRun, { round, outcome, diff }: EndedRun): boolean {
  if (objectionTo(old, round) || outcome.reason === 'needs_input' || outcome.reason === 'supervisor') return false;
  const last = coderLaunches(old).at(-1);
  if (!last) return round === 1 && (startsFinished(old.spec) || old.stored('handed-back') === true);
  const result = old.events.of('agent.finished').find(({ launch }) => launch === last.launch)?.result;
  const unread = old.stored(`${last.launch}.ended`)?.late ?? [];
  return last.round === round && result === 'completed' && unread.length === 0 && Boolean(diff?.files);
}

/** The coder's latest conversation. It is read from the launches, since one that was stopped has no stored end. */
export function conversationOf(old: OpenRun): Retry['conversation'] {
  for (const { kind, launch, resumed } of coderLaunches(old).reverse()) {
    const { session, hasReplied, finished } = new TurnReader({ kind, args: [] }, old.launchDir(launch)).soFar();
    if (finished?.result === 'resume_failed') return undefined;
    if (session && (resumed || hasReplied)) return { kind, session };
  }
  return old.spec.retry?.conversation;
}

/** The commits up to `work` that are a person's and that no coder has been told of, oldest first. */
export async function commitsByHand(old: OpenRun, ended: EndedRun, work: string): Promise<string[]> {
  const untold = coderLaunches(old).length === 0 ? (old.spec.retry?.byHand ?? []) : [];
  const last =
    old.spec.retry?.takeover && coderLaunches(old).length === 0 ? old.spec.start : (ended.commit ?? old.spec.start);
  if (work === last) return untold;
  const options = ['-z', '--reverse', '--first-parent', '--ignore-missing', `-n${MOST_COMMITS}`, '--format=%h %s'];
  const commits = await old.git.list(['log', ...options, work, `^${last}`, '--']);
  return [...untold, ...commits.map((commit) => clip(commit, 200))];
}
