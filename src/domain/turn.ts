import type { Usage } from './usage.js';

/** What an agent needs to go on with a conversation. */
export interface Session {
  id: string;
  /** The conversation's totals so far, for agents that keep counting across a resume. */
  totals?: Usage;
}

/** How one turn of an agent ended. It comes from exit statuses and protocol events, never from prose. */
export type TurnEnd =
  /** `structured` is the agent's native structured output, not yet validated. */
  | { result: 'completed'; answer: string; structured?: unknown }
  | { result: 'rate_limited'; message: string; resetAt?: string }
  /** The provider gave no answer, or a server error. */
  | { result: 'unavailable'; message: string }
  | { result: 'no_credit' | 'auth_failed' | 'resume_failed' | 'cancelled' | 'failed'; message: string };

/** All that Gaffer knows of a running agent, the same for every kind. */
export type AgentEvent =
  | { type: 'session'; session: Session }
  /** The model is in the middle of a reply. */
  | { type: 'streaming' }
  | { type: 'text'; text: string }
  | { type: 'tool.started'; id: string; name: string; input: string }
  | { type: 'tool.finished'; id: string; failed: boolean; output: string }
  /** The launch's total so far, not an increment. */
  | { type: 'usage'; usage: Usage }
  | { type: 'steered'; text: string }
  /** Something that the agent reported in passing, such as a retry. */
  | { type: 'notice'; message: string }
  | { type: 'finished'; end: TurnEnd };

/** A piece of a run's transcript. `source` names who speaks, such as "coder, round 1" or "check test, round 2". */
export type TranscriptEntry = { source: string; launch: string } & (
  | AgentEvent
  /** What a check, a set-up command or a `command` agent printed, as it came. */
  | { type: 'output'; text: string }
);
