import { shippedRunsOf } from '../board/shipped.js';
import { GafferError, invalidInput, refused } from '../domain/errors.js';
import type { MergeResult } from '../domain/merge.js';
import { succeeded } from '../domain/outcome.js';
import { some } from '../domain/text.js';
import { draftMerges, type Offered } from '../run/admission/merge.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { findBoard } from '../store/board-folder.js';
import type { ClientContext } from './context.js';
import { guardedRun } from './guarded.js';
import { LocalRun } from './local-run.js';
import type { MergeOptions } from './merge.js';
import { runToChange } from './naming.js';
import { launch } from './starting.js';

export async function merge(context: ClientContext, options: MergeOptions): Promise<MergeResult> {
  const { runs = [], board, squash, base, signal } = options;
  if (runs.length === 0 && board === undefined) throw invalidInput('Name the runs to merge, or a board.');
  const offered = board === undefined ? [] : workOfBoard(context, board);
  for (const named of runs) offered.push(await workOfRun(context, named));

  const env = captureEnvironment(context.env);
  const { drafts, left } = await draftMerges(offered, { squash, base }, env);
  // All are started before any is waited for, so that they go on if this process does not.
  const merges: LocalRun[] = [];
  for (const draft of drafts) {
    const run = await LocalRun.begin(context, await launch(context, draft, env, signal));
    context.notice(`${draft.task.title}, as run ${run.id}.`);
    merges.push(run);
    options.onRun?.(guardedRun(run, context.signal()));
  }
  const result: MergeResult = { merged: [], left };
  for (const run of merges) {
    const { merge, warnings, outcome } = await run.result({ signal });
    if (!merge) throw refused(`The merge could not be finished. See why with: gaffer show ${run.id}`);
    for (const { message } of warnings) context.notice(message);
    if (outcome.reason === 'unchecked') context.notice(outcome.message);
    result.merged.push(...merge.merged);
    result.left.push(...merge.left);
  }
  return result;
}

function workOfBoard({ home, notice }: ClientContext, name: string): Offered[] {
  const board = findBoard(home, name);
  const shipped = shippedRunsOf(board);
  const ids = new Set(shipped.map(({ spec }) => spec.task.id));
  const others = board
    .view()
    .tasks.filter(({ id, status }) => !ids.has(id) && (status === 'shipped' || !succeeded(status)));
  if (others.length > 0) {
    notice(`No shipped work is here for ${some(others.map(({ id, status }) => `${id} (${status})`))}.`);
  }
  return shipped.map((run) => ({ run }));
}

async function workOfRun(context: ClientContext, named: (MergeOptions['runs'] & {})[number]): Promise<Offered> {
  const { run: name, commit } = typeof named === 'string' ? { run: named, commit: undefined } : named;
  const run = await runToChange(context, name);
  if (run instanceof LocalRun) return { run: run.folder, commit };
  throw new GafferError('elsewhere', `Run ${run.id} can be merged only on ${(await run.status()).host}.`);
}
