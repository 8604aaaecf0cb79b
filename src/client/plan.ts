import type { RepoOptions } from './api.js';

export type { CurrentPlan, Target, WrittenPlan } from '../domain/plan.js';

export interface PlanOptions extends RepoOptions {
  /** What is wanted: as text, in a file, or in an issue. */
  goal: string | { file: string } | { issue: number };
  /** The folder for the task files, which must hold none yet. Default: one under `plans`, named after the goal. */
  out?: string;
}
