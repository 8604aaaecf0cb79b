import { join, resolve } from 'node:path';
import { parseTask } from '../config/task-schema.js';
import { readText } from '../config/text-file.js';
import { invalid } from '../config/validate.js';
import { invalidInput } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { isUrl } from '../domain/repo-name.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import type { Env } from '../git/git.js';
import type { Admission } from '../run/admission/admit.js';
import { readSource } from '../run/admission/source.js';
import { trackerOf } from '../run/delivery/forge.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { obstacleIn } from '../run/planning/folder.js';
import { digest } from '../store/home.js';
import type { ClientContext } from './context.js';
import { taskFor } from './given-task.js';
import type { PlanOptions } from './plan.js';
import { launch } from './starting.js';

export async function startPlan(context: ClientContext, { goal, out, ...options }: PlanOptions): Promise<Admission> {
  if (options.repo && isUrl(options.repo))
    throw invalidInput('A plan is made in a checkout. Clone the repository first.');
  const env = captureEnvironment(context.env);
  const inputs = goal instanceof Object && 'file' in goal ? [goal.file] : [];
  const { source, picked } = await readSource({ ...options, home: context.home, env, mode: 'plan', inputs });
  for (const choice of picked) context.notice(choice);

  const asked = await readGoal(goal, source, env);
  const name = asked.id.replace(/-[0-9a-f]{8}$/, '');
  const planDir = out === undefined ? join(source.checkout, 'plans', name) : resolve(out);
  const obstacle = await obstacleIn(planDir);
  if (obstacle) throw invalidInput(`${obstacle} Name a new folder with -o.`);
  // The same command again joins the planner that is at work, and no other run.
  const keywords = goal instanceof Object && 'issue' in goal ? [asked.id] : [];
  const task = { ...asked, keywords, id: `plan-${name}-${digest(asked.prompt, planDir).slice(0, 8)}` };
  return launch(context, { ...source, mode: 'plan', task, planDir }, env, options.signal);
}

async function readGoal(goal: PlanOptions['goal'], source: Source, env: Env): Promise<Task> {
  if (goal instanceof Object && 'issue' in goal) return taskFor({ issue: goal.issue }, () => trackerOf(source, env));
  // A goal's file is any text, whatever front matter or checkboxes it has.
  const file = goal instanceof Object ? goal.file : undefined;
  const prompt = file === undefined ? goal : await readText(file, LIMITS.taskBytes);
  if (typeof prompt !== 'string') throw invalid('The goal', 'it must be text, { file } or { issue }.');
  if (prompt.trim() === '') throw invalid(file ?? 'The goal', 'it is empty. Say what you want done.');
  return parseTask({ prompt });
}
