import type { RepoOptions, RunHandle } from './api.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';

export type { WrittenPlan } from '../domain/plan.js';

export interface PlanOptions extends RepoOptions {
  /** What is wanted: as text, in a file, or in a GitHub issue. */
  goal: string | { file: string } | { issue: number };
  /** The folder for the task files, which must hold none yet. Default: one under `plans`, named after the goal. */
  out?: string;
}

export interface PlanCalls {
  /** Starts a run in which the planner turns a goal into task files. The run that it ends with has them as `plan`. */
  plan(options: PlanOptions): Promise<RunHandle>;
}

export const planCalls = (context: ClientContext): PlanCalls => ({
  plan: async (options) =>
    LocalRun.begin(context, await (await import('./plan-starting.js')).startPlan(context, options)),
});
