import type { CurrentPlan, Target } from '../domain/plan.js';
import type { RepoOptions, RunHandle } from './api.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';

export type { CurrentPlan, Target, WrittenPlan } from '../domain/plan.js';

export interface PlanOptions extends RepoOptions {
  /** What is wanted: as text, in a file, or in an issue. */
  goal: string | { file: string } | { issue: number };
  /** The folder for the task files, which must hold none yet. Default: one under `plans`, named after the goal. */
  out?: string;
}

export interface PlanCalls {
  /** Starts a run in which the planner turns a goal into task files. The run that it ends with has them as `plan`. */
  plan(options: PlanOptions): Promise<RunHandle>;
  /** The tasks of a planner's run as their files have them now, and the board that has run them. */
  readPlan(run: string): Promise<CurrentPlan>;
  /** What work that is started in a checkout now would aim at. */
  target(repo: string): Promise<Target>;
}

const planning = () => import('./plan-starting.js');

export const planCalls = (context: ClientContext): PlanCalls => ({
  plan: async (options) => LocalRun.begin(context, await (await planning()).startPlan(context, options)),
  readPlan: async (run) => (await planning()).readPlan(context, run),
  target: async (repo) => (await planning()).targetOf(context, repo),
});
