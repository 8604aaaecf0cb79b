import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PlannedTask } from '../domain/board.js';
import { STOP_REQUESTED } from '../domain/outcome.js';
import type { Task } from '../domain/task.js';
import { removeTree } from '../files/trees.js';
import type { Env } from '../git/git.js';
import { gitOf } from '../git/repository.js';
import { admit } from '../run/admission/admit.js';
import { hasDoneWhen, lookForItems } from '../run/checks/done-when.js';
import { endRun } from '../run/ending/end.js';
import { OpenRun, RunEnded } from '../run/open-run.js';
import { preflight } from '../run/phases/preflight.js';
import { Home } from '../store/home.js';
import type { BoardDraft } from './create.js';
import { stillDelivered } from './delivered.js';

type Forecast = Pick<PlannedTask, 'status' | 'message' | 'runId'>;

const TO_DO: Forecast = { status: 'pending', message: '', runId: null };

/** What a board would do with each task. Needs no service, and leaves no run. */
export async function dryRun(home: Home, draft: BoardDraft, env: Env, signal: AbortSignal): Promise<PlannedTask[]> {
  const { source } = draft;
  const git = gitOf(source, env);
  // Preflight is asked in a home of its own, where no reconciliation could take its runs for real ones.
  const scratch = new Home(env, await mkdtemp(join(tmpdir(), 'gaffer-dry-run-')));
  const planned: PlannedTask[] = [];
  try {
    for (const task of draft.tasks) {
      signal.throwIfAborted();
      const delivered = await stillDelivered({ home, git, source }, task, source.base.commit);
      const { status, message, runId } = delivered
        ? { ...delivered, status: 'already_done' as const }
        : await forecast(scratch, draft, task, env, signal);
      const { id, title, needs, format } = task;
      planned.push({ id, status, title, needs, message, runId, ...(format && { format }) });
    }
  } finally {
    await removeTree(scratch.dir);
  }
  return planned;
}

async function forecast(home: Home, draft: BoardDraft, task: Task, env: Env, signal: AbortSignal): Promise<Forecast> {
  if (!draft.preflight || !hasDoneWhen(task)) return TO_DO;
  const { source, server, folder } = draft;
  const config = { ...source.config, on_outcome: undefined, notify: undefined };
  const board = { id: '', workflowId: '', folder };
  const admitted = await admit(
    home,
    { ...source, mode: 'task', config, task, server, preflight: true, builtOn: [], board },
    env,
  );
  const run = new OpenRun(admitted.run, signal);
  try {
    // This much is quick, and spares most tasks the checks.
    if ((await lookForItems(run, source.base.commit)).missing.length > 0) return TO_DO;
    const done = await preflight(run);
    if (done) return { ...TO_DO, status: 'already_done', message: done.ending.message };
    return { ...TO_DO, message: run.events.of('warning').at(-1)?.message ?? '' };
  } catch (error) {
    if (error instanceof RunEnded) return { ...TO_DO, message: error.message };
    throw error;
  } finally {
    await endRun(new OpenRun(admitted.run), STOP_REQUESTED);
  }
}
