// How the CLI and the dashboard both put things.
import prettyMs from 'pretty-ms';
import { blocks, type CheckRun } from './check.js';
import type { EventOf } from './events.js';
import type { ExamResult } from './exam/exam.js';
import { type Outcome, type Reason, succeeded } from './outcome.js';
import { earnsVerified, holds, type Proof } from './proof/proof.js';
import type { Rival } from './rivals/rivals.js';
import type { Run } from './run.js';
import { plural } from './text.js';
import { describeUnpriced, type Usage } from './usage.js';

/** How something went, which decides its sign and colour. */
export type Mark = 'good' | 'bad' | 'warn' | 'none' | 'busy';

export const duration = (ms: number): string =>
  ms < 10_000 ? `${(Math.max(ms, 0) / 1000).toFixed(1)}s` : prettyMs(ms, { unitCount: 2, secondsDecimalDigits: 0 });

export const clock = (at: string): string => new Date(at).toTimeString().slice(0, 8);

/** A plus marks a cost that leaves some tokens out. */
export function dollars({ costUsd, unpriced }: Usage): string {
  if (costUsd === null) return '';
  if (unpriced) return `$${costUsd.toFixed(2)}+`;
  return costUsd > 0 && costUsd < 0.005 ? '<$0.01' : `$${costUsd.toFixed(2)}`;
}

const compact = (count: number): string => count.toLocaleString('en', { notation: 'compact' });

export function tokens(usage: Usage): string {
  const count = usage.inputTokens + usage.outputTokens;
  return count === 0 ? '' : [`${compact(count)} tokens`, ...describeUnpriced(usage, compact)].join(', ');
}

/** Joins the facts that are known. */
export const facts = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(' · ');

export const elapsed = (run: Run, now: number): string =>
  duration((run.outcome ? Date.parse(run.outcome.at) : now) - Date.parse(run.startedAt));

export function timeLeft(run: Run, now: number): string {
  // So it is in a blank run, whose deadline is not known.
  if (run.deadline === run.startedAt) return '';
  const left = Date.parse(run.deadline) - now;
  return left > 0 ? `${duration(left)} left` : 'past its deadline';
}

export const reviewResult = ({ findings, blockers }: EventOf<'review.finished'>): string =>
  findings === 0 ? 'no findings' : `${plural(findings, 'finding')}, ${blockers || 'none'} blocking`;

export const delivery = ({ mode, target }: EventOf<'delivery.finished'>): string =>
  `${{ branch: 'on branch', merge: 'merged into', pr: 'pull request' }[mode]} ${target}`;

export const checkMark = (check: CheckRun): Mark =>
  blocks(check) ? 'bad' : check.result === 'passed' ? 'good' : 'warn';

export const examMark = (result: ExamResult['result']): Mark =>
  (({ passed: 'good', failed: 'warn', upheld: 'bad', dismissed: 'none' }) as const)[result];

export const examWritten = ({ files, dropped }: EventOf<'exam.written'>): string =>
  facts(`examiner: ${plural(files.length, 'test')} kept`, ...dropped.map(({ file, why }) => `${file} ${why}`));

export function rivalStanding({ outcome, phase, round }: Rival): { mark: Mark; text: string } {
  if (!outcome) return { mark: 'busy', text: `${phase}, round ${round}` };
  if (outcome.reason === 'not_chosen') return { mark: 'none', text: 'not chosen' };
  return { mark: outcomeMark(outcome), text: `${outcome.status} (${outcome.reason})` };
}

export const rivalFinished = ({ name, outcome }: EventOf<'rival.finished'>): string =>
  `rival ${name}: ${outcome ? `${outcome.status} (${outcome.reason})` : 'ready'}`;

export const proofMark = (proof: Proof): Mark => {
  // A proof by version 0.2 does not list what it lacks.
  const isGood = proof.missing ? earnsVerified(proof) : holds(proof) && proof.newTests !== 'green_on_base';
  return isGood ? 'good' : 'warn';
};

/** Work that has shipped, with less than the whole evidence. */
export const isUnverified = ({ status, reason }: { status: string; reason?: Reason }): boolean =>
  status === 'shipped' && (reason === 'checked' || reason === 'unchecked' || reason === 'tests_changed');

export function outcomeMark({ status, reason }: Outcome): Mark {
  if (isUnverified({ status, reason })) return 'warn';
  if (succeeded(status)) return 'good';
  return status === 'unresolved' || status === 'stopped' ? 'warn' : 'bad';
}
