// What the page may ask of the server. The page imports only the types.
import * as z from 'zod/mini';
import type { Board, BoardTask } from '../domain/board.js';
import type { RunEvent } from '../domain/events.js';
import type { ExaminersTest } from '../domain/exam/exam.js';
import type { Review } from '../domain/findings.js';
import type { InboxItem, InboxKind } from '../domain/inbox.js';
import type { Log, LogPart } from '../domain/log.js';
import type { MergeResult } from '../domain/merge.js';
import type { CurrentPlan, Target } from '../domain/plan.js';
import type { Run } from '../domain/run.js';
import type { Usage } from '../domain/usage.js';

const LONGEST_PART = 2 ** 20;

const run = z.string().check(z.regex(/^[a-z0-9]{1,40}$/, "is not a run's id"));
const board = z.string().check(z.regex(/^board-[a-z0-9]{1,40}$/, "is not a board's id"));
const commit = z.string().check(z.regex(/^[0-9a-f]{40,64}$/, "is not a commit's full id"));
const text = z.string().check(z.regex(/\S/, 'is empty'));
const whole = z.pipe(z.coerce.number(), z.int());
const nothing = z.object({});

/** Asked with GET, in the query. */
export const READS = {
  inbox: z.object({ board: z.optional(board), most: z.optional(whole) }),
  activity: nothing,
  history: z.object({ most: z.optional(whole) }),
  spend: nothing,
  service: nothing,
  repos: nothing,
  target: z.object({ repo: text }),
  run: z.object({ run }),
  tasks: z.object({ run }),
  diff: z.object({ run }),
  logs: z.object({ run }),
  log: z.object({ run, name: text, from: whole, length: whole.check(z.gte(0), z.lte(LONGEST_PART)) }),
  board: z.object({ board }),
};

/** Asked with POST, as JSON. */
export const ACTIONS = {
  start: z.strictObject({ repo: text, base: z.optional(text), text, check: z.optional(text) }),
  plan: z.strictObject({ repo: text, base: z.optional(text), text }),
  /** Runs the tasks that a planner's run wrote, unless a board has. */
  runPlan: z.strictObject({ run, onePr: z.optional(z.boolean()) }),
  retry: z.strictObject({ run, text: z.optional(text) }),
  accept: z.strictObject({ run }),
  choose: z.strictObject({ run }),
  takeExam: z.strictObject({ run }),
  steer: z.strictObject({ run, text }),
  stop: z.strictObject({ run }),
  discard: z.strictObject({ run }),
  merge: z.strictObject({ runs: z.array(z.strictObject({ run, commit })) }),
  retryBoard: z.strictObject({ board, totalBudget: z.optional(z.number()) }),
  discardUnstarted: z.strictObject({ board }),
  stopBoard: z.strictObject({ board }),
  up: nothing,
};

export type RunRow = Pick<Run, 'id' | 'task' | 'repo' | 'mode' | 'state' | 'phase' | 'round' | 'startedAt'> &
  Pick<Run, 'waiting' | 'outcome' | 'supersededBy' | 'merge' | 'lands' | 'usage'>;

export type Tally = Partial<Record<BoardTask['state'], number>>;

export type BoardRow = Pick<Board, 'id' | 'name' | 'repo' | 'phase' | 'startedAt' | 'usage'> & { tally: Tally };

/** One row stands for all the tasks that a board could not start, and has their ids. */
export type InboxRow = InboxItem & { unstarted?: string[] };

export interface RunPage {
  run: Run;
  prompt: string | null;
  events: RunEvent[];
  reviews: Review[];
  exam: ExaminersTest[];
  temporalUrl: string | null;
  /** Why only its status can be shown, for a run whose files are on another host. */
  elsewhere: string | null;
}

export interface Answers {
  /** Up to `most` items of each kind. The counts and the usage are of all. */
  inbox: { items: InboxRow[]; counts: Record<InboxKind, number>; usage: Usage };
  activity: { running: RunRow[]; ended: RunRow[]; boards: BoardRow[] };
  history: { runs: RunRow[]; boards: BoardRow[] };
  /** Of the last 24 hours. */
  spend: { runs: number; usage: Usage };
  /** Whether work waits for this host's service. */
  service: { isMissed: boolean };
  repos: string[];
  target: Target;
  run: RunPage;
  tasks: CurrentPlan;
  diff: { patch: string };
  logs: Log[];
  log: LogPart;
  board: { board: Board; tally: Tally; temporalUrl: string | null };

  start: { run: string };
  plan: { run: string };
  runPlan: { board: string };
  retry: { run: string };
  accept: { run: string };
  choose: { run: string };
  takeExam: { run: string };
  steer: null;
  stop: null;
  discard: null;
  merge: MergeResult;
  retryBoard: null;
  discardUnstarted: null;
  stopBoard: null;
  up: null;
}

export type Read = keyof typeof READS;
export type Action = keyof typeof ACTIONS;
export type Input<Name extends Read | Action> = z.output<(typeof READS & typeof ACTIONS)[Name]>;
export type Handlers<Names extends Read | Action> = { [Name in Names]: (input: Input<Name>) => Promise<Answers[Name]> };

/** The body of every answer that is not a success. */
export interface Failure {
  code: string;
  message: string;
}
