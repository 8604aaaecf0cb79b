// `--one-pr`. The tasks are merged on a branch of their own, and one more task, the whole, takes that to a pull request.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { wholeTask } from '../agents/prompts/whole.js';
import { asTitle, titleOf } from '../config/task-naming.js';
import { readText } from '../config/text-file.js';
import { type TaskResult, withoutRun } from '../domain/board.js';
import type { DeliveryMode } from '../domain/config.js';
import { LIMITS } from '../domain/limits.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import { slug, some } from '../domain/text.js';
import type { Env, Git } from '../git/git.js';
import { hasLanded } from '../git/landed.js';
import { forkPoint, gitOf } from '../git/repository.js';
import type { NewRun } from '../run/admission/admit.js';
import { draftRetry } from '../run/admission/retry.js';
import { storedBoards, type Whole } from '../store/board-folder.js';
import { digest, type Home } from '../store/home.js';
import { hasShipped } from '../store/succession.js';
import { runsOfTask } from '../store/task-lock.js';
import type { BoardDraft } from './create.js';

const BRANCHES = 'gaffer/plan/';

/** Turns a board that would open a pull request for each task into one that opens one for all. It creates nothing. */
export async function withOnePullRequest(home: Home, draft: BoardDraft, env: Env): Promise<BoardDraft> {
  const { source, tasks } = draft;
  const git = gitOf(source, env);
  const name = slug(basename(draft.name).replace(/\.\w+$/, '')).toLowerCase();
  const asks = digest(source.base.ref, tasks.map(askOf)).slice(0, 8);
  const branch = (await unfinishedBranch(home, git, draft)) ?? `${BRANCHES}${name}-${asks}`;
  const [commit = source.base.commit] = await git.resolve(`refs/heads/${branch}`);
  const goal = await goalOf(draft);
  const titles = tasks.flatMap(({ title, finished }) => (finished ? [] : title));
  const title = goal ? titleOf(goal) : asTitle(some(titles, 3)) || name;
  const whole = wholeTask({ id: branch.slice(BRANCHES.length), title }, goal, tasks);
  return {
    ...draft,
    source: aimed(source, { ref: branch, commit }, 'merge'),
    tasks: [...tasks, whole],
    whole: { task: whole.id, base: source.base },
  };
}

const aimed = (source: Source, base: Source['base'], deliver: DeliveryMode): Source => ({
  ...source,
  base,
  target: base.ref,
  config: { ...source.config, deliver },
  overrides: { ...source.overrides, deliver },
});

const askOf = ({ id, prompt }: Task): string => digest(id, prompt);

/** A plan that is run again, with some of its tasks reworded or added, goes on with the work that it has. */
async function unfinishedBranch(home: Home, git: Git, { source, tasks }: BoardDraft): Promise<string | undefined> {
  const asks = new Set(tasks.map(askOf));
  for (const board of storedBoards(home).reverse()) {
    const spec = board.read('spec');
    if (spec?.whole?.base.ref !== source.base.ref || spec.source.commonDir !== source.commonDir) continue;
    if (!spec.tasks.some((task) => !task.finished && asks.has(askOf(task)))) continue;
    const [tip] = await git.resolve(`refs/heads/${spec.source.base.ref}`);
    const isOver = !tip || (board.has('ended') && (await hasLanded(git, { commit: tip }, source.base.commit)));
    return isOver ? undefined : spec.source.base.ref;
  }
  return undefined;
}

/** The background that the tasks share, or else the README in their folder. */
async function goalOf({ tasks, folder, source }: BoardDraft): Promise<string | undefined> {
  const shared = tasks.find(({ background }) => background)?.background;
  if (shared && tasks.every(({ background = shared }) => background === shared)) return shared;
  const readme = folder && folder !== source.checkout && join(folder, 'README.md');
  return readme && existsSync(readme) ? readText(readme, LIMITS.taskBytes) : undefined;
}

/** Git refuses if the branch is there already, and the board then goes on from that. */
export async function createBranch({ source }: BoardDraft, env: Env): Promise<void> {
  const { ref, commit } = source.base;
  await gitOf(source, env).run(['update-ref', `refs/heads/${ref}`, commit, ''], { answers: [128] });
}

/** The run that checks, reviews and publishes what is on the tasks' branch, or why none is needed. */
export async function draftWhole(
  { home, git, source: ofTasks }: { home: Home; git: Git; source: Source },
  { base, task, tip, text }: Pick<Whole, 'base'> & { task: Task; tip: string; text?: string },
  env: Env,
): Promise<NewRun | TaskResult> {
  const source = aimed(ofTasks, base, 'pr');
  const branch = ofTasks.base.ref;
  if (await hasLanded(git, { commit: tip }, source.base.commit)) {
    return withoutRun('already_done', `${source.base.ref} has all the work, so there is no pull request to open.`);
  }

  const earlier = runsOfTask(home, { task, commonDir: source.commonDir }).at(-1);
  const { outcome, settlement, commit, pullRequest } = earlier?.view() ?? {};
  if (earlier && outcome && outcome.reason !== 'pr_closed' && !settlement) {
    if (!(hasShipped(earlier) && commit && (await git.contains(commit, tip)))) {
      return { ...(await draftRetry(earlier, { ...source.overrides, text }, env)), task };
    }
    const message = `Delivered by run ${earlier.id}, and still in ${pullRequest?.url}.`;
    return { ...withoutRun('already_done', message), runId: earlier.id };
  }

  const fork = await forkPoint({ git }, source.base, { ref: branch, commit: tip });
  return {
    ...source,
    // The first round has no coder.
    config: { ...source.config, rounds: source.config.rounds + 1 },
    base: { ref: source.base.ref, commit: fork },
    task,
    mode: 'task',
    builtOn: [],
    start: tip,
    partsOn: branch,
    preflight: false,
  };
}
