/** The folder of task files that a planner's run wrote. */
export interface WrittenPlan {
  /** Null if the planner had only questions. */
  dir: string | null;
  /** Needs first. */
  tasks: { id: string; title: string; needs: string[]; file: string }[];
  /** What the planner could not settle. */
  questions: string[];
}

/** The number of the GitHub issue that a task's id stands for. */
export const issueOf = (id: string): string | undefined => /^GH-(\d+)$/.exec(id)?.[1];

export const forIssue = (number: string): string => `This plan is for issue #${number}.`;

/** The id of the issue that a plan's goal names under its title. Further down, the issue's own author could name any. */
export function issueBehind(goal: string): string[] {
  const [, number] = /^# .*\n\nThis plan is for issue #(\d+)\.\n/.exec(goal) ?? [];
  return number ? [`GH-${number}`] : [];
}
