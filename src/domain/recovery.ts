import type { Agent, Role } from './config.js';
import type { Wait } from './events.js';
import { type Ending, ending } from './outcome.js';
import { clip } from './text.js';
import type { Session, TurnEnd } from './turn.js';

/** How often a launch may be lost with its keeper before the run gives up. */
export const MOST_LOSSES = 3;
const MOST_STALLS = 2;
const LONGEST_BACKOFF_MS = 5 * 60_000;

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
    const until = new Date(Math.min(...freeAt)).toISOString();
    const others = turn.agents.length > 1 ? ', and so is every fallback' : '';
    return { wait: { reason: 'rate_limit', until, message: `${nameOf(turn, 0)} is rate-limited${others}.` } };
  }
  const latest = histories[agent]?.findLast(({ session, end }) => session || end.result === 'resume_failed');
  return { agent, resume: latest?.end.result === 'resume_failed' ? undefined : latest?.session };
}

function nameOf({ role, name, agents }: TurnHistory, agent: number): string {
  const who = agent > 0 ? `fallback ${role}` : name === role ? role : `${role} "${name}"`;
  return `The ${who} (${agents[agent]?.kind})`;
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
  if (last?.end.result !== 'rate_limited') return 0;
  const refusals = attempts.length - 1 - attempts.findLastIndex(({ end }) => end.result !== 'rate_limited');
  const pause = Math.min(1000 * 2 ** refusals, LONGEST_BACKOFF_MS);
  return Math.max(Date.parse(last.end.resetAt ?? '') || 0, Date.parse(last.at) + pause);
}
