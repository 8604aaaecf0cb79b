import type { Warning } from '../domain/events.js';
import { isUrl } from '../domain/repo-name.js';
import type { Env } from '../git/git.js';
import { ORIGIN } from '../git/remote.js';
import { gitOf } from '../git/repository.js';
import type { NewRun } from '../run/admission/admit.js';
import type { Home } from '../store/home.js';
import { stillDelivered } from './delivered.js';

/** A board passes over a task whose work has landed. A person who starts one may mean it, and is only told. */
export async function deliveredBefore(home: Home, draft: NewRun, env: Env): Promise<Warning[]> {
  if (draft.mode !== 'task') return [];
  const git = gitOf(draft, env);
  const { ref, commit } = draft.base;
  const branch = `${isUrl(draft.repo) ? `refs/remotes/${ORIGIN}` : 'refs/heads'}/${ref}`;
  // A retry keeps the base of the run before it, and that run's work landed later.
  const [tip = commit] = draft.retry ? await git.resolve(branch) : [];
  // Asked as for a merge, the question is whether the work has landed, and not whether some branch still has it.
  const source = { ...draft, config: { ...draft.config, deliver: 'merge' as const } };
  const earlier = await stillDelivered({ home, git, source }, draft.task, tip);
  if (!earlier) return [];
  const again = draft.retry ? '' : ' This run does the task again.';
  const message = `Run ${earlier.runId} delivered this task before, and its work is in ${ref}.${again}`;
  return [{ kind: 'delivered_before', message }];
}
