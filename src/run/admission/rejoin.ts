// How a person's retry of a run reaches the run's board.

import { budgetSpent, resultOf, unblockedBy } from '../../domain/board.js';
import { type Overrides, overridden } from '../../domain/config.js';
import { refused } from '../../domain/errors.js';
import type { Source } from '../../domain/spec.js';
import { shellLine, some } from '../../domain/text.js';
import type { Env } from '../../git/git.js';
import { type BoardFolder, boardOf } from '../../store/board-folder.js';
import type { RunFolder } from '../../store/run-folder.js';
import { latestOf, runsBefore } from '../../store/succession.js';
import { Works } from '../../work/works.js';
import { guidanceOf } from '../agent/briefing.js';
import type { NewRun } from './admit.js';
import { isCatchingUp } from './catch-up.js';
import { readSource } from './source.js';

/** A board that was stopped goes on only when it is itself retried. */
const goesOn = (board: BoardFolder): boolean => !board.has('stopped');

const waitingFor = (board: BoardFolder, task: string): string[] => unblockedBy(task, board.tasks(), board.ledger.held);

export interface Placed {
  draft: NewRun;
  consequence?: string;
}

/** Gives the retry of `old` its place on the board, and says what its success will start there. */
export async function onBoard(draft: NewRun, named: RunFolder, env: Env, only = false): Promise<Placed> {
  const old = latestOf(named);
  const board = boardOf(old);
  if (!board || draft.mode !== 'task' || !draft.board) return { draft };
  const { retry } = draft;
  if (board.isSpent && !retry?.finished && !retry?.takeover) throw refused(budgetSpent(board.spec));
  const { state, note, next } = await new Works(old.home, env).retriesOf(old);
  // A coder would be paid to do nothing, and the work would be as stale as before.
  const isIdle = state === 'stale' && retry && !retry.takeover && !isCatchingUp(retry);
  if (isIdle && retry.guidance.length === guidanceOf(old).length) {
    throw refused(`${note} What it needs is not up to date yet. Try: ${shellLine(...next)}`);
  }
  const placed = { ...draft, board: { ...draft.board, only, capped: board.spec.totalBudget !== undefined } };
  const waiting = some(waitingFor(board, draft.task.id), 20);
  if (!waiting) return { draft: placed };
  const consequence =
    goesOn(board) && !only
      ? `Once ${draft.task.id} succeeds, ${board.id} continues with ${waiting}.`
      : `Nothing else starts. To start ${waiting}: gaffer retry ${board.id}`;
  return { draft: placed, consequence };
}

/** Makes a retry its task's run on the board, and resumes the board for the tasks that wait. It can be repeated. */
export async function rejoinBoard(run: RunFolder): Promise<BoardFolder | undefined> {
  const { id: runId, workflowId, task, board: place, retry } = run.spec;
  // The board knows the runs that it began itself.
  const board = retry && !retry.carried && !place?.workflowId ? boardOf(run) : undefined;
  await board?.locked(async () => {
    if (board.ledger.newestRunOf(task.id) >= runId) return;
    const held = Boolean(place?.only) || !goesOn(board);
    const env = run.read('env');
    if (env && !held && board.has('ended') && waitingFor(board, task.id).length > 0) {
      // The person may have mended gaffer.toml, and the tasks that follow must not fail as this one did.
      await board.amend({ source: await sourceToday(board, {}, env).catch(() => undefined) }, env);
    }
    board.record({ task: task.id, started: { workflowId, runId, joined: false }, held });
    // These count towards the board's cost, even if it never saw them end.
    for (const earlier of runsBefore(run)) board.record({ task: task.id, result: resultOf(earlier.view()) });
    await board.flush();
  });
  return board;
}

/** A board's source under today's configuration, with the base that it started from. */
export async function sourceToday({ home, spec }: BoardFolder, flags: Overrides, env: Env): Promise<Source> {
  const { repo, base, target, overrides, configFile: config } = spec.source;
  const request = { ...overridden(overrides, flags, spec.source.config.agent.kind), repo, home, config, env };
  const { source } = await readSource({ ...request, deliver: spec.source.config.deliver, base: target ?? base.commit });
  const warnings = source.warnings.filter(({ kind }) => kind !== 'uncommitted');
  return { ...source, base, baseNamed: spec.source.baseNamed, warnings };
}
