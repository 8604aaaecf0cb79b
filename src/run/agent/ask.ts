import { correctionPrompt } from '../../agents/prompts/roles.js';
import type { Agent } from '../../domain/config.js';
import { messageOf } from '../../domain/errors.js';
import type { Parsed } from '../../domain/judge/answer.js';
import { ending } from '../../domain/outcome.js';
import { clip } from '../../domain/text.js';
import { MustWait, type OpenRun, RunEnded } from '../open-run.js';
import { type Completed, type TurnRequest, takeTurn } from './turns.js';

interface Question<T> extends Pick<TurnRequest, 'role' | 'name' | 'round' | 'commit' | 'cwd' | 'schema' | 'timeoutMs'> {
  agent: Agent;
  prompt: string;
  parse: (turn: Completed) => Parsed<T> | Promise<Parsed<T>>;
}

interface Patience {
  /** When to give up, in epoch milliseconds. */
  by: number;
  /** The warning's kind, and its first sentence. */
  kind: string;
  without: string;
}

/** For an answer that the work can do without. An agent that fails, is too slow or has no money left is only warned of. */
export async function ifItComes<T>(
  run: OpenRun,
  { by, kind, without }: Patience,
  asking: (timeoutMs: number) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await asking(Math.max(1, Math.round(by - Date.now())));
  } catch (error) {
    run.assertOpen();
    const isLate = error instanceof MustWait && Date.parse(error.wait.until) > by;
    const hasFailed =
      error instanceof RunEnded && (error.ending.status === 'errored' || error.ending.reason === 'budget');
    if (!isLate && !hasFailed) throw error;
    run.warn({ kind, message: `${without} ${messageOf(error)}` });
    return undefined;
  }
}

/** Gets a valid answer from an agent, asking once more, with the violations, after an invalid one. */
export async function ask<T>(run: OpenRun, { agent, prompt, parse, ...turn }: Question<T>): Promise<T> {
  const first = await parse(await takeTurn(run, { ...turn, agents: [agent], prompt: () => prompt }));
  if ('value' in first) return first.value;

  const correction = () => correctionPrompt(prompt, first.violations);
  const second = await parse(await takeTurn(run, { ...turn, variant: 'again', agents: [agent], prompt: correction }));
  if ('value' in second) return second.value;

  const who = turn.name === turn.role ? turn.role : `${turn.role} "${turn.name}"`;
  const violations = clip(second.violations.join('\n'), 2000);
  const reason = turn.role === 'planner' ? 'invalid_plan' : 'invalid_review';
  throw new RunEnded(ending('errored', reason, `The ${who} gave an invalid answer twice: ${violations}`));
}
