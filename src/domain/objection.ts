import type { Ending } from './outcome.js';

/** Why a round goes no further, and how the run ends if that is the last word. */
export interface Halt {
  ending: Ending;
  /** True when another round of coding could change it. */
  answerable: boolean;
}

/** A merge that Gaffer began in a coder's worktree: the coder's commit, and the one that was brought in. */
export interface BegunMerge {
  ours: string;
  theirs: string;
}

/** A halt that goes back to the coder. It stays in the run's folder: only its ending reaches the workflow. */
export interface Objection {
  ending: Ending;
  feedback: string;
  /** The work could ship as it is, and does if the next round fails. */
  isOptional?: true;
  /** A commit to merge into the coder's worktree before the next round. */
  merge?: string;
  /** With `merge`: the work's base. Only its own change since then is carried over. */
  from?: string;
  /** Files that must be free of conflict markers after the next round. */
  conflicts?: string[];
  /** The user's branches whose commits the change must be rid of. */
  takenIn?: string[];
  /** A merge whose work the change undoes. A retry is held to it too. */
  undone?: BegunMerge;
  /** The keys of the pull request's comments that `feedback` holds, so that no coder is given them again. */
  comments?: string[];
}

export const canAnswer = (halt: Halt, round: number, rounds: number): boolean => halt.answerable && round < rounds;

export const final = (ending: Ending): Halt => ({ ending, answerable: false });
