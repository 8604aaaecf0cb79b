// Rivals take one task side by side, each as a run of its own. The run that was started holds their contest: it has the
// task's lock and all that they share, chooses one, and ends last. Only the chosen run is delivered, and shown as the task's.
import type { Agent, AgentKind, Config } from '../config.js';
import { type Ending, ending } from '../outcome.js';
import type { Run } from '../run.js';
import { type Job, type Source, type Spec, startsFinished } from '../spec.js';

/** The name of `[agent]` among its rivals. */
export const FIRST_RIVAL = 'coder';
export const MOST_RIVALS = 8;

export interface Entry {
  name: string;
  runId: string;
}

export interface Choice {
  runId: string;
  /** In a sentence. */
  reason: string;
  at: string;
}

/** A rival as users and programs see it. Its `usage` is its own. */
export interface Rival extends Entry, Pick<Run, 'outcome' | 'phase' | 'round' | 'commit' | 'diff' | 'usage'> {
  chosen: boolean;
  kind: AgentKind;
  /** The proof's line. */
  proof: string | null;
}

/** The rivals that make `count` of one agent in all. */
export const copiesOf = (agent: Agent, count: number): NonNullable<Config['rivals']> =>
  Array.from({ length: count - 1 }, (_, index) => ({ ...agent, name: `${FIRST_RIVAL}-${index + 2}` }));

export function agentOf({ agent, rivals = [] }: Config, rival: string): Agent {
  const { name: _, ...own } = rivals.find(({ name }) => name === rival) ?? { ...agent, name: rival };
  return own;
}

/** Work that is finished, a person's, or a chosen rival's goes on alone. */
export const holdsContest = (job: Job & Pick<Source, 'config'>): boolean =>
  job.mode === 'task' &&
  Boolean(job.config.rivals?.length) &&
  !(job.rival || job.partsOn || job.retry?.takeover || startsFinished(job));

/** False for a run that only goes on from a rival. */
export const isRival = (spec: Spec): boolean => spec.mode === 'task' && spec.rival?.runId === spec.id;

export const wasPassedOver = ({ id, rivals, supersededBy }: Partial<Run>): boolean =>
  Boolean(supersededBy && rivals?.some(({ runId, chosen }) => runId === id && !chosen));

export const notChosen = (why: string): Ending => ending('stopped', 'not_chosen', why);
