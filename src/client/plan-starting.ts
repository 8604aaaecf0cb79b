import { join, resolve } from 'node:path';
import { loadBoard } from '../config/board.js';
import { loadConfig } from '../config/load.js';
import { parseTask } from '../config/task-schema.js';
import { readText } from '../config/text-file.js';
import { invalid } from '../config/validate.js';
import { codeOf, invalidInput, messageOf, refused } from '../domain/errors.js';
import { isObject } from '../domain/is-object.js';
import { LIMITS } from '../domain/limits.js';
import type { CurrentPlan, Target } from '../domain/plan.js';
import { isUrl } from '../domain/repo-name.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import type { Env } from '../git/git.js';
import { findRepository, findRevision } from '../git/repository.js';
import type { Admission } from '../run/admission/admit.js';
import { readSource } from '../run/admission/source.js';
import { trackerOf } from '../run/delivery/forge.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { folderNameOf, obstacleIn } from '../run/planning/folder.js';
import { boardOfPlan } from '../store/board-folder.js';
import { digest } from '../store/home.js';
import { storedRun } from '../store/runs.js';
import type { ClientContext } from './context.js';
import { taskFor } from './given-task.js';
import type { PlanOptions } from './plan.js';
import { launch } from './starting.js';

export async function startPlan(context: ClientContext, { goal, out, ...options }: PlanOptions): Promise<Admission> {
  if (options.repo && isUrl(options.repo))
    throw invalidInput('A plan is made in a checkout. Clone the repository first.');
  const env = captureEnvironment(context.env);
  const inputs = isObject(goal) && 'file' in goal ? [goal.file] : [];
  const { source, picked } = await readSource({ ...options, home: context.home, env, mode: 'plan', inputs });
  for (const choice of picked) context.notice(choice);

  const asked = await readGoal(goal, source, env);
  const name = asked.id.replace(/-[0-9a-f]{8}$/, '');
  const planDir = out === undefined ? join(source.checkout, 'plans', folderNameOf(asked)) : resolve(out);
  const obstacle = await obstacleIn(planDir);
  const advice = out === undefined ? 'To plan this goal again, move that folder away.' : 'Name a new folder with -o.';
  if (obstacle) throw invalidInput(`${obstacle} ${advice}`);
  // The same command again joins the planner that is at work, and no other run.
  const keywords = isObject(goal) && 'issue' in goal ? [asked.id] : [];
  const task = { ...asked, keywords, id: `plan-${name}-${digest(asked.prompt, planDir).slice(0, 8)}` };
  return launch(context, { ...source, mode: 'plan', task, planDir }, env, options.signal);
}

export async function readPlan({ home }: ClientContext, id: string): Promise<CurrentPlan> {
  const run = storedRun(home, id);
  const dir = run?.view().plan?.dir;
  if (!run || !dir) throw refused(`Run ${id} has written no tasks on this host.`);
  const boardId = boardOfPlan(run)?.id ?? null;
  try {
    const tasks = await loadBoard(dir, { deliver: 'merge' });
    return { tasks: tasks.map(({ id, title, needs, prompt }) => ({ id, title, needs, prompt })), fault: null, boardId };
  } catch (error) {
    if (codeOf(error) !== 'invalid_input') throw error;
    return { tasks: [], fault: messageOf(error), boardId };
  }
}

export async function targetOf(context: ClientContext, repo: string): Promise<Target> {
  if (isUrl(repo)) return { branch: null, deliver: null };
  const env = captureEnvironment(context.env);
  const repository = await findRepository(repo, env);
  const { config } = await loadConfig({ root: repository.root, env, coder: false });
  return { branch: (await findRevision(repository)).branch, deliver: config.deliver };
}

async function readGoal(goal: PlanOptions['goal'], source: Source, env: Env): Promise<Task> {
  if (isObject(goal) && 'issue' in goal) return taskFor({ issue: goal.issue }, () => trackerOf(source, env));
  // A goal's file is any text, whatever front matter or checkboxes it has.
  const file = isObject(goal) ? goal.file : undefined;
  const prompt = file === undefined ? goal : await readText(file, LIMITS.taskBytes);
  if (typeof prompt !== 'string') throw invalid('The goal', 'it must be text, { file } or { issue }.');
  if (prompt.trim() === '') throw invalid(file ?? 'The goal', 'it is empty. Say what you want done.');
  return parseTask({ prompt });
}
