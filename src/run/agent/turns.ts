import type { Agent } from '../../domain/config.js';
import { type Attempt, nextAttempt } from '../../domain/recovery.js';
import type { TurnEnd } from '../../domain/turn.js';
import { type LaunchName, launchKey } from '../launches.js';
import { MustWait, type OpenRun, RunEnded } from '../open-run.js';
import { endWait } from '../waiting.js';
import { type AttemptRequest, runAttempt } from './attempt.js';
import { inheritedAttempts, withNews } from './inherited.js';

export interface TurnRequest
  extends Omit<AttemptRequest, 'agent' | 'resume' | 'prompt'>,
    Pick<LaunchName, 'commit' | 'variant'> {
  /** The agent, then its fallbacks. */
  agents: Agent[];
  /** Attempts from earlier turns, whose conversation this one goes on with. */
  earlier?: Attempt[];
  prompt: (occasion: Occasion) => string;
}

interface Occasion {
  /** Whether the conversation is sure to hold the task already. */
  remembers: boolean;
  /** Whether the worktree may differ from what this agent last knew of it. */
  interrupted: boolean;
  /** Steers that came too late for an attempt that was otherwise complete. */
  late: string[];
}

export type Completed = Extract<TurnEnd, { result: 'completed' }>;

/** The stored attempts at a turn. */
export function attemptsAt(run: OpenRun, turn: LaunchName): Attempt[] {
  const attempts: Attempt[] = [];
  for (;;) {
    const attempt = run.stored(`${launchKey(turn, attempts.length + 1)}.ended`);
    if (!attempt) return attempts;
    attempts.push(attempt);
  }
}

/** Gets one completed turn from an agent, through crashes, stalls, rate limits and late steers. */
export async function takeTurn(run: OpenRun, request: TurnRequest): Promise<Completed> {
  const { agents, earlier = [] } = request;
  const attempts = attemptsAt(run, request);
  const inherited = inheritedAttempts(run, request);
  for (;;) {
    const { end, late = [] } = attempts.at(-1) ?? {};
    if (end?.result === 'completed' && late.length === 0) return end;

    const key = launchKey(request, attempts.length + 1);
    // Stored, because the choice depends on the time, and the launch may have begun.
    const { agent, resume } = await run.once(`${key}.chosen`, () => {
      const move = nextAttempt({ ...request, attempts, earlier: [...inherited, ...earlier], now: Date.now() });
      if ('ending' in move) throw new RunEnded(move.ending);
      if ('wait' in move) throw new MustWait(move.wait);
      return move;
    });
    endWait(run, 'rate_limit');
    const previous = attempts.at(-1) ?? earlier.at(-1);
    const interrupted = !!previous && (previous.end.result !== 'completed' || previous.agent !== agent);
    // A conversation from the run before has yet to hear of this run's worktree, checks and question file.
    const hasAnswered = (past: Attempt) => past.agent === agent && past.end.result === 'completed';
    const outdated =
      !!resume && resume.id === inherited[0]?.session?.id && ![...earlier, ...attempts].some(hasAnswered);
    // An ACP agent may forget a prompt that it did not finish.
    const remembers = resume !== undefined && !outdated && !(interrupted && agents[agent]?.kind === 'acp');
    const prompt = () => {
      const text = request.prompt({ remembers, interrupted, late });
      return remembers ? text : withNews(run, request, text, outdated);
    };
    attempts.push(
      await run.once(`${key}.ended`, async () => ({
        agent,
        ...(await runAttempt(run, key, { ...request, agent: agents[agent] as Agent, resume, prompt })),
      })),
    );
  }
}
