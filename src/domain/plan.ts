import type { DeliveryMode } from './config.js';
import type { Task } from './task.js';

/** The folder of task files that a planner's run wrote. */
export interface WrittenPlan {
  /** Null if the planner had only questions. */
  dir: string | null;
  /** Needs first. */
  tasks: { id: string; title: string; needs: string[]; file: string }[];
  /** What the planner could not settle. */
  questions: string[];
}

/** A written plan as it is today, after whatever a person has done to its files. */
export interface CurrentPlan {
  /** Needs first. */
  tasks: Pick<Task, 'id' | 'title' | 'needs' | 'prompt'>[];
  /** Why its files cannot be run, if they cannot. */
  fault: string | null;
  /** The latest board that was made of them. */
  boardId: string | null;
}

/** Where work starts from and goes to. Both are null for a URL, and `branch` for a detached HEAD. */
export interface Target {
  branch: string | null;
  deliver: DeliveryMode | null;
}

/** The number of the issue that a task's id, or "#N", stands for. Each tracker has a `prefix` of its own. */
export const issueOf = (id: string, prefix = 'G[HLT]'): string | undefined =>
  new RegExp(`^(?:#|${prefix}-)(\\d+)$`).exec(id)?.[1];

export const forIssue = (number: string): string => `This plan is for issue #${number}.`;

/** The issue that a plan's goal names under its title. Further down, the issue's own author could name any. */
export function issueBehind(goal: string): string[] {
  const [, number] = /^# .*\n\nThis plan is for issue #(\d+)\.\n/.exec(goal) ?? [];
  return number ? [`#${number}`] : [];
}
