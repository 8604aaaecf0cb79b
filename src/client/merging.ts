import { GafferError, invalidInput, refused } from '../domain/errors.js';
import type { MergeResult } from '../domain/merge.js';
import { some } from '../domain/text.js';
import { findRepository } from '../git/repository.js';
import type { NewRun } from '../run/admission/admit.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { Offered } from '../run/landing/draft.js';
import { draftMerges, workOfBoard } from '../run/landing/draft.js';
import { readyWork, verifiedAmong } from '../run/landing/verified.js';
import { findBoard } from '../store/board-folder.js';
import { Works } from '../work/works.js';
import type { ClientContext } from './context.js';
import { guardedRun } from './guarded.js';
import { LocalRun } from './local-run.js';
import type { MergeOptions } from './merge.js';
import { runToChange } from './naming.js';
import { launch } from './starting.js';

export async function merge(context: ClientContext, options: MergeOptions): Promise<MergeResult> {
  const { runs = [], board, verified, repo = '.', squash, sandbox, base, signal } = options;
  const isUnnamed = runs.length === 0 && board === undefined;
  if (isUnnamed && !verified) throw invalidInput('Name the runs to merge, or a board, or give --verified.');
  const env = captureEnvironment(context.env);
  const works = new Works(context.home, env);
  let offered = board === undefined ? [] : await offeredBy(context, works, board);
  if (isUnnamed) {
    const { commonDir } = await findRepository(repo, env);
    offered = await readyWork(works, (spec) => spec.commonDir === commonDir);
  }
  if (verified) offered = await verifiedAmong(works, offered, context.notice);
  for (const named of runs) offered.push(await workOfRun(context, named, repo));

  const begin = async (draft: NewRun) => LocalRun.begin(context, await launch(context, draft, env, signal));
  const start = async (draft: NewRun) => {
    const { folder } = await begin(draft);
    context.notice(`Checking ${draft.task.id} first, as run ${folder.id}.`);
    return folder;
  };
  const { drafts, left, landed } = await draftMerges(
    offered,
    { verified, squash, sandbox, base },
    { works, env, start },
  );
  if (landed.length > 0) context.notice(`${some(landed)} ${landed.length > 1 ? 'have' : 'has'} landed already.`);
  // All are started before any is waited for, so that they go on if this process does not.
  const merges: LocalRun[] = [];
  for (const draft of drafts) {
    const run = await begin(draft);
    context.notice(`Started run ${run.id}: ${draft.task.title}.`);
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

async function offeredBy({ home, notice }: ClientContext, works: Works, name: string): Promise<Offered[]> {
  const board = findBoard(home, name);
  const offered = await workOfBoard(works, board);
  const ids = new Set(offered.map(({ run }) => run.spec.task.id));
  const others = (await works.showBoard(board.view())).tasks.filter(
    ({ id, state }) => !ids.has(id) && state !== 'landed',
  );
  if (others.length > 0) notice(`No work is ready for ${some(others.map(({ id, state }) => `${id} (${state})`))}.`);
  return offered;
}

async function workOfRun(
  context: ClientContext,
  named: (MergeOptions['runs'] & {})[number],
  repo: string,
): Promise<Offered> {
  const { run: name, commit } = typeof named === 'string' ? { run: named, commit: undefined } : named;
  const run = await runToChange(context, name, repo);
  if (run instanceof LocalRun) return { run: run.folder, commit };
  throw new GafferError('elsewhere', `Run ${run.id} can be merged only on ${(await run.status()).host}.`);
}
