/** The folder of task files that a planner's run wrote. */
export interface WrittenPlan {
  /** Null if the planner had only questions. */
  dir: string | null;
  /** Needs first. */
  tasks: { id: string; title: string; needs: string[]; file: string }[];
  /** What the planner could not settle. */
  questions: string[];
}
