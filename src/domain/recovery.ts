import type { Agent, Role } from './config.js';
import type { Wait } from './events.js';
import { type Ending, ending } from './outcome.js';
import { clip } from './text.js';
import type { Session, TurnEnd } from './turn.js';

/** How often a launch may be lost with its keeper before the run gives up. */
export const MOST_LOSSES = 3;
const MOST_STALLS = 2;
const LONGEST_BACKOFF_MS = 5 * 60_000;
const NEVER = Number.POSITIVE_INFINITY;

/** The ways in which a provider can turn an agent away, and leave the task to a later try or to a fallback. */
const REFUSALS = {
  rate_limited: () => 'is rate-limited.',
  unavailable: (words: string) => `gets no answer from its provider: ${words}`,
  no_credit: (words: string) => `has no credit left: ${words}`,
};

export const isRefusal = (end: Attempt['end']): end is TurnEnd & { result: keyof typeof REFUSALS } =>
  end.result in REFUSALS;

/** One launch of an agent, once it is gone. */
export interface Attempt {
  /** An index into the turn's agents. */
  agent: number;
  at: string;
  end: TurnEnd | { result: 'stalled' | 'lost' };
  session?: Session;
  /** Steers that the agent completed its turn without reading. */
  late?: string[];
}

interface TurnHistory {
  role: Role;
  name: string;
  agents: Agent[];
  attempts: Attempt[];
  earlier: Attempt[];
  now: number;
}

export type NextAttempt = { agent: number; resume?: Session } | { wait: Wait & { until: string } } | { ending: Ending };

/** What to do about a turn that is not over yet. */
export function nextAttempt(turn: TurnHistory): NextAttempt {
  const hopeless = reasonToGiveUp(turn);
  if (hopeless) return { ending: hopeless };

  const histories = turn.agents.map((_, agent) =>
    [...turn.earlier, ...turn.attempts].filter((past) => past.agent === agent),
  );
  const freeAt = histories.map(limitedUntil);
  const agent = freeAt.findIndex((time) => time <= turn.now);
  if (agent === -1) {
    const message = histories.map((past, agent) => `${nameOf(turn, agent)} ${refusalIn(past)}`).join(' ');
    const soonest = Math.min(...freeAt);
    if (soonest === NEVER) return { ending: ending('errored', 'agent_failed', message) };
    return { wait: { reason: 'rate_limit', until: new Date(soonest).toISOString(), message } };
  }
  const latest = histories[agent]?.findLast(({ session, end }) => session || end.result === 'resume_failed');
  return { agent, resume: latest?.end.result === 'resume_failed' ? undefined : latest?.session };
}

function nameOf({ role, name, agents }: TurnHistory, agent: number): string {
  const who = agent > 0 ? `fallback ${role}` : name === role ? role : `${role} "${name}"`;
  return `The ${who} (${agents[agent]?.kind})`;
}

function refusalIn(attempts: Attempt[]): string {
  const end = attempts.at(-1)?.end;
  return end && isRefusal(end) ? REFUSALS[end.result](clip(end.message, 500)) : '';
}

function reasonToGiveUp(turn: TurnHistory): Ending | undefined {
  const last = turn.attempts.at(-1);
  if (!last) return undefined;
  const { end } = last;
  const who = nameOf(turn, last.agent);
  const timesIn = (attempts: Attempt[]) => attempts.filter((past) => past.end.result === end.result).length;
  const times = timesIn(turn.attempts);
  switch (end.result) {
    case 'auth_failed':
      return ending('errored', 'agent_auth', `${who} needs a valid login or key: ${clip(end.message, 2000)}`);
    case 'resume_failed':
      if (times < MOST_LOSSES) return undefined;
      return ending('errored', 'agent_failed', `${who} could not open a conversation: ${clip(end.message, 2000)}`);
    case 'failed':
    case 'cancelled':
      return ending('errored', 'agent_failed', `${who} failed: ${clip(end.message, 2000)}`);
    case 'stalled':
      if (times + timesIn(turn.earlier) < MOST_STALLS) return undefined;
      return ending('timed_out', 'stalled', `${who} stalled twice: no output, no open tool call and no changed file.`);
    case 'lost':
      if (times < MOST_LOSSES) return undefined;
      return ending('errored', 'agent_failed', `${who} was cut off ${times} times. Is something killing it?`);
    default:
      return undefined;
  }
}

/** The provider's reset time, or a pause that doubles with each refusal in a row if that is later. */
function limitedUntil(attempts: Attempt[]): number {
  const last = attempts.at(-1);
  if (!last || !isRefusal(last.end)) return 0;
  if (last.end.result === 'no_credit') return NEVER;
  const refusals = attempts.length - 1 - attempts.findLastIndex(({ end }) => !isRefusal(end));
  const pause = Math.min(1000 * 2 ** refusals, LONGEST_BACKOFF_MS);
  const resetAt = last.end.result === 'rate_limited' ? last.end.resetAt : undefined;
  return Math.max(Date.parse(resetAt ?? '') || 0, Date.parse(last.at) + pause);
}
