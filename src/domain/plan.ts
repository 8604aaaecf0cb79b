/** The folder of task files that a planner's run wrote. */
export interface WrittenPlan {
  dir: string;
  /** Needs first. */
  tasks: { id: string; title: string; needs: string[]; file: string }[];
  /** What the planner could not settle. */
  questions: string[];
}
