/** The commit that a run starts from. */
export interface Base {
  /** What was asked for. If it is a branch, the work belongs there in the end. */
  ref: string;
  commit: string;
  /** What the commit is instead, when it holds work of other tasks that `ref` lacks: their branches. */
  name?: string;
}

/** What to call the base when telling anyone of it. */
export const nameOf = ({ ref, name }: Base): string => name ?? ref;
