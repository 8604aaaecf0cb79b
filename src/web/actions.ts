import type { Gaffer } from '../client/index.js';
import { invalidInput } from '../domain/errors.js';
import type { Action, Handlers } from './protocol.js';

export const actionsOf = (gaffer: Gaffer): Handlers<Action> => ({
  async start({ repo, base, text, check }) {
    const checks = check === undefined ? undefined : [check];
    const run = await gaffer.start({ repo: await knownRepo(gaffer, repo), base, task: { prompt: text }, checks });
    return { run: run.id };
  },

  async plan({ repo, base, text }) {
    const known = await knownRepo(gaffer, repo);
    return { run: (await gaffer.plan({ repo: known, base, goal: text })).id };
  },

  async runPlan({ run, onePr }) {
    const { boardId } = await gaffer.readPlan(run);
    if (boardId) return { board: boardId };
    const { repo, plan } = await (await gaffer.get(run)).status();
    return { board: (await gaffer.board({ repo, tasks: { path: plan?.dir ?? '' }, onePr })).id };
  },

  retry: async ({ run, text }) => ({ run: (await (await gaffer.get(run)).retry({ text })).id }),
  accept: async ({ run }) => ({ run: (await (await gaffer.get(run)).accept()).id }),
  choose: async ({ run }) => ({ run: (await (await gaffer.get(run)).choose()).id }),
  takeExam: async ({ run }) => ({ run: (await (await gaffer.get(run)).retry({ takeExam: true })).id }),
  steer: async ({ run, text }) => done((await gaffer.get(run)).steer(text)),
  stop: async ({ run }) => done((await gaffer.get(run)).stop()),
  discard: ({ run }) => done(gaffer.settle(run, { action: 'discard' })),
  merge: ({ runs }) => gaffer.merge({ runs }),
  retryBoard: async ({ board, totalBudget }) => done((await gaffer.getBoard(board)).retry({ totalBudget })),
  discardUnstarted: async ({ board }) => done((await gaffer.getBoard(board)).discard({ unstarted: true })),
  stopBoard: async ({ board }) => done((await gaffer.getBoard(board)).stop()),
  up: () => done(gaffer.up()),
});

const done = (work: Promise<unknown>): Promise<null> => work.then(() => null);

/** A request only picks from the repositories that Gaffer knows, so no path of its own reaches the disk. */
export async function knownRepo(gaffer: Gaffer, named: string): Promise<string> {
  const repo = (await gaffer.repos()).find((known) => known === named);
  if (repo) return repo;
  throw invalidInput('Gaffer has not worked in that repository. Start "gaffer web" in it, or run a task there first.');
}
