// What a retry's coder takes over from the run before.
import { AGENTS } from '../../agents/catalogue.js';
import { retryPrompt } from '../../agents/prompts/roles.js';
import type { Attempt } from '../../domain/recovery.js';
import type { OpenRun } from '../open-run.js';
import type { TurnRequest } from './turns.js';

/** The earlier run's conversation, as if it had been this run's first attempt. Empty if its agent is not at hand. */
export function inheritedAttempts({ spec }: OpenRun, { role, agents }: TurnRequest): Attempt[] {
  const conversation = role === 'coder' ? spec.retry?.conversation : undefined;
  const agent = agents.findIndex(({ kind }) => kind === conversation?.kind);
  if (!conversation || agent === -1 || !AGENTS[conversation.kind].resumesElsewhere) return [];
  return [{ agent, at: spec.startedAt, end: { result: 'completed', answer: '' }, session: conversation.session }];
}

/** The whole task's prompt, after what has happened since the run before. */
export function withNews({ spec }: OpenRun, { role, cwd }: TurnRequest, prompt: string, resumed: boolean): string {
  if (role !== 'coder' || !spec.retry) return prompt;
  const { byHand = [], caughtUpWith, takeover, carried } = spec.retry;
  const movedFrom = carried && spec.start !== spec.base.commit ? spec.base.commit : undefined;
  return retryPrompt({ prompt, resumed, cwd, byHand, caughtUpWith, movedFrom, takenOverAt: takeover && spec.start });
}
