import type { AgentEvent, TurnEnd } from '../domain/turn.js';
import type { Program, ProgramOptions } from './program.js';
import type { Turn } from './turn.js';

/** What the driver offers an adapter. */
export interface Driver {
  turn: Turn;
  /** Starts the agent. If it exits or makes no sense, the turn ends without the adapter's doing. */
  start(argv: [string, ...string[]], options?: ProgramOptions): Program;
  emit(event: Exclude<AgentEvent, { type: 'finished' | 'steered' | 'streaming' }>): void;
  /** Tells that a piece of the model's reply has arrived, so that a long reply is not taken for a stall. */
  streaming(): void;
  /** Tells that the agent has read this message from its user. */
  heard(text: string): void;
  /** Cancels the agent, and ends the turn in this way. */
  giveUp(end: TurnEnd): void;
}

export interface Conversation {
  /** Resolves once the agent has come to rest. */
  prompt(text: string): Promise<TurnEnd>;
  /** Passes guidance to a running prompt. What has not been `heard` when the prompt ends becomes the next prompt. */
  steer(text: string): Promise<unknown>;
  /** Interrupts a running prompt, in the agent's own protocol. */
  cancel(): Promise<unknown>;
}

/** Starts an agent and opens its conversation: the one in `turn.resume`, or a new one. */
export type Adapter = (driver: Driver) => Promise<Conversation>;
