import prettyMs from 'pretty-ms';
import { blocks, type CheckRun } from '../../domain/check.js';
import type { EventOf, Wait } from '../../domain/events.js';
import { type Outcome, succeeded } from '../../domain/outcome.js';
import { holds, type Proof } from '../../domain/proof/proof.js';
import type { Run } from '../../domain/run.js';
import { plural } from '../../domain/text.js';
import { describeUnpriced, type Usage } from '../../domain/usage.js';
import type { Mark } from './look.js';
import { oneLine } from './text.js';

const DAY_MS = 86_400_000;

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
  const left = Date.parse(run.deadline) - now;
  return left > 0 ? `${duration(left)} left` : 'past its deadline';
}

/** Only a rate limit has an end. For other waits `until` is merely the next look. */
export function waiting({ reason, message, until }: Wait, now: number): string {
  const left = reason === 'rate_limit' && until ? Date.parse(until) - now : 0;
  const day = until && left >= DAY_MS ? `${new Date(until).toDateString().slice(0, 10)} ` : '';
  return facts(oneLine(message), until && left > 0 && `until ${day}${clock(until)} (${duration(left)})`);
}

export const reviewResult = ({ findings, blockers }: EventOf<'review.finished'>): string =>
  findings === 0 ? 'no findings' : `${plural(findings, 'finding')}, ${blockers || 'none'} blocking`;

export const delivery = ({ mode, target }: EventOf<'delivery.finished'>): string =>
  `${{ branch: 'on branch', merge: 'merged into', pr: 'pull request' }[mode]} ${target}`;

export const checkMark = (check: CheckRun): Mark =>
  blocks(check) ? 'bad' : check.result === 'passed' ? 'good' : 'warn';

export const proofMark = (proof: Proof): Mark => (holds(proof) && proof.newTests !== 'green_on_base' ? 'good' : 'warn');

export function outcomeMark({ status, reason }: Outcome): Mark {
  if (status === 'shipped' && reason !== 'verified') return 'warn';
  if (succeeded(status)) return 'good';
  return status === 'unresolved' || status === 'stopped' ? 'warn' : 'bad';
}
