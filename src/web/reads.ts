import { dirname, join } from 'node:path';
import type { Board, Gaffer, InboxKind, Run, RunEvent, RunHandle } from '../client/index.js';
import { everyTask } from '../domain/board.js';
import { codeOf, messageOf, refused } from '../domain/errors.js';
import { INBOX_KINDS, type InboxItem } from '../domain/inbox.js';
import { inMiB } from '../domain/limits.js';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.js';
import { knownRepo } from './actions.js';
import type { BoardRow, Handlers, InboxRow, Read, RunPage, RunRow, Tally } from './protocol.js';

const DAY_MS = 86_400_000;
const ALL = Number.POSITIVE_INFINITY;
const ENDED_SHOWN = 8;
const ENDED_BOARDS_SHOWN = 4;
const LARGEST_PATCH = 32 * 2 ** 20;

export const readsOf = (gaffer: Gaffer): Handlers<Read> => ({
  async inbox({ board, most = ALL }) {
    const all = (await gaffer.inbox()).filter((it) => !board || it.boardId === board);
    const counts: Record<InboxKind, number> = { question: 0, failed: 0, stale: 0, ready: 0 };
    for (const { kind } of all) counts[kind]++;
    const rows = rowsOf(all);
    const items = INBOX_KINDS.flatMap((kind) => rows.filter((row) => row.kind === kind).slice(0, most));
    return { items, counts, usage: usageOf(all) };
  },

  async activity() {
    const running = await gaffer.list({ status: 'active', limit: ALL });
    const latest = await gaffer.list({ limit: running.length + ENDED_SHOWN });
    const ended = latest.filter(({ outcome }) => outcome).slice(0, ENDED_SHOWN);
    const boards = (await gaffer.listBoards()).filter(({ phase }, at) => phase !== 'ended' || at < ENDED_BOARDS_SHOWN);
    return { running: running.map(runRow), ended: ended.map(runRow), boards: boards.map(boardRow) };
  },

  history: async ({ most = ALL }) => ({
    runs: (await gaffer.list({ limit: most })).map(runRow),
    boards: (await gaffer.listBoards()).slice(0, most).map(boardRow),
  }),

  async spend() {
    const runs = await gaffer.list({ since: new Date(Date.now() - DAY_MS), limit: ALL });
    return { runs: runs.length, usage: usageOf(runs) };
  },

  async service() {
    const { temporal, worker } = await gaffer.status();
    if (temporal.address && worker.pid) return { isMissed: false };
    // Between two of a board's tasks there is no run. A run on another host does without this one's service.
    const [runs, boards] = [await gaffer.list({ status: 'active', limit: ALL }), await gaffer.listBoards()];
    return {
      isMissed:
        runs.some(({ dir }) => dirname(dir) === join(gaffer.home, 'runs')) ||
        boards.some(({ phase }) => phase !== 'ended'),
    };
  },

  repos: () => gaffer.repos(),

  target: async ({ repo }) => gaffer.target(await knownRepo(gaffer, repo)),

  tasks: ({ run }) => gaffer.readPlan(run),

  async run({ run }) {
    const handle = await gaffer.get(run);
    return { run: await handle.status(), temporalUrl: await handle.url(), ...(await historyOf(handle)) };
  },

  async diff({ run }) {
    const patch = await (await gaffer.get(run)).diff();
    if (patch.length <= LARGEST_PATCH) return { patch: patch.toString() };
    throw refused(`The change is larger than ${inMiB(LARGEST_PATCH)}. Read it with: gaffer diff ${run}`);
  },

  logs: async ({ run }) => (await gaffer.get(run)).logs(),

  log: async ({ run, name, ...range }) => (await gaffer.get(run)).readLog(name, range),

  async board({ board }) {
    const handle = await gaffer.getBoard(board);
    const status = await handle.status();
    return { board: status, tally: tallyOf(status), temporalUrl: await handle.url() };
  },
});

async function historyOf(
  handle: RunHandle,
): Promise<Pick<RunPage, 'prompt' | 'events' | 'reviews' | 'exam' | 'elsewhere'>> {
  try {
    const events: RunEvent[] = [];
    for await (const event of handle.events({ follow: false })) events.push(event);
    return {
      prompt: (await handle.status()).mode === 'merge' ? null : (await handle.task()).prompt,
      events,
      reviews: await handle.reviews(),
      exam: await handle.exam(),
      elsewhere: null,
    };
  } catch (error) {
    if (codeOf(error) !== 'elsewhere') throw error;
    return { prompt: null, events: [], reviews: [], exam: [], elsewhere: messageOf(error) };
  }
}

const usageOf = (spenders: { usage: Usage }[]): Usage => spenders.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);

function rowsOf(items: InboxItem[]): InboxRow[] {
  const rows = new Map<string | null, InboxRow>();
  for (const item of items) {
    const row = rows.get(item.runId ?? item.boardId) ?? { ...item, unstarted: item.runId ? undefined : [] };
    row.unstarted?.push(item.taskId);
    rows.set(item.runId ?? item.boardId, row);
  }
  return [...rows.values()];
}

function runRow(run: Run): RunRow {
  const { id, task, repo, mode, state, phase, round, startedAt, waiting, outcome, supersededBy, merge, lands, usage } =
    run;
  return { id, task, repo, mode, state, phase, round, startedAt, waiting, outcome, supersededBy, merge, lands, usage };
}

function boardRow(board: Board): BoardRow {
  const { id, name, repo, phase, startedAt, usage } = board;
  return { id, name, repo, phase, startedAt, usage, tally: tallyOf(board) };
}

function tallyOf(board: Board): Tally {
  const tally: Tally = {};
  for (const { state } of everyTask(board)) tally[state] = (tally[state] ?? 0) + 1;
  return tally;
}
