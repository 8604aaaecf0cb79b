import { fullTitle, type Task } from './task.js';
import { clip } from './text.js';

/** One run's shipped work, as a merge was asked to land it. */
export interface Landable {
  runId: string;
  taskId: string;
  commit: string;
  squash: boolean;
  /** The runs of the same merge that must land first. */
  after: string[];
  /** Commits in its history whose work the target will have by then, though perhaps only as a squash. */
  landedBefore: string[];
}

export interface LeftWork {
  taskId: string;
  runId: string;
  message: string;
  /** A command to paste into a shell. */
  next: string;
}

export interface MergeResult {
  /** The ids of the tasks that were landed, in that order. */
  merged: string[];
  left: LeftWork[];
}

/** Why a merge passed over a run. `faulty` work conflicts or fails the checks, and needs a retry. */
export interface PassedOver {
  runId: string;
  message: string;
  faulty?: 'conflict' | 'checks_failed';
}

/** Runs' work merged one upon the other. Each layer's commit holds that run and all before it. */
export interface Stack {
  layers: { runId: string; commit: string }[];
  passedOver: PassedOver[];
}

/** How a batch fared on one tip of its target. `commit` has passed the checks, unless it is that tip. */
export interface Sorted {
  commit: string;
  merged: string[];
  passedOver: PassedOver[];
}

/** The trailer by which a squash says whose work it holds, since that commit is not in its history. */
export const SQUASHES = 'Gaffer-Squashes';

const BODY_LENGTH = 2000;

const line = (text: string) => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

/** The message of the one commit that stands for all of a run's. The task's own words say why it was made. */
export function squashMessage(task: Task, runId: string, commit: string): string {
  const { id, prompt } = task;
  const title = fullTitle(task);
  const [first = '', ...rest] = prompt.trim().split(/\r?\n/);
  const repeatsTitle = line(first.replace(/^#+\s/, '')) === line(title);
  const body = (repeatsTitle ? rest : [first, ...rest]).join('\n').replace(/[^\P{Cc}\t\n]/gu, '');
  const trailers = `Gaffer-Task: ${line(id)}\nGaffer-Run: ${runId}\n${SQUASHES}: ${commit}\n`;
  return [line(title), clip(body.trim(), BODY_LENGTH), trailers].filter(Boolean).join('\n\n');
}
