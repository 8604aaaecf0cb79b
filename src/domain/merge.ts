import type { CheckRun } from './check.js';
import { fullTitle, type Task } from './task.js';
import { asLine, clip } from './text.js';

/** One run's work, as a landing is asked to take it. */
export interface Landable {
  runId: string;
  taskId: string;
  commit: string;
  squash: boolean;
}

export interface LeftWork {
  taskId: string;
  runId: string;
  message: string;
  /** A command to paste into a shell. */
  next: string;
  /** The log of the check that failed. */
  log?: { runId: string; name: string };
}

export interface MergeResult {
  /** The ids of the tasks that were landed, in that order. */
  merged: string[];
  left: LeftWork[];
}

/** Why a landing passed over a run. Without a `fault`, the cause is not in the work or its files. */
export interface PassedOver {
  runId: string;
  message: string;
  fault?: 'conflict' | 'checks_failed' | 'in_the_way';
  conflicts?: string[];
  failed?: CheckRun[];
}

/** One run's `work`, put on the commit `under` it. `commit` holds both. */
export interface Layer {
  runId: string;
  work: string;
  paths: string[];
  under: string;
  commit: string;
}

export interface Stack {
  layers: Layer[];
  passedOver: PassedOver[];
}

/** How some work fared on one tip of its target. `commit` has passed the checks, unless it is that tip. */
export interface Sorted {
  commit: string;
  merged: Layer[];
  passedOver: PassedOver[];
}

/** The trailer by which a squash says whose work it holds, since that commit is not in its history. */
export const SQUASHES = 'Gaffer-Squashes';

const BODY_LENGTH = 2000;

const line = (text: string) => asLine(text).trim();

/** The message of the one commit that stands for all of a run's. The task's own words say why it was made. */
export function squashMessage(task: Task, runId: string, commit: string, shown: (text: string) => string): string {
  const { id, prompt } = task;
  const title = fullTitle(task);
  const [first = '', ...rest] = prompt.trim().split(/\r?\n/);
  const repeatsTitle = line(first.replace(/^#+\s/, '')) === line(title);
  const body = (repeatsTitle ? rest : [first, ...rest]).join('\n').replace(/[^\P{Cc}\t\n]/gu, '');
  const trailers = `Gaffer-Task: ${line(id)}\nGaffer-Run: ${runId}\n${SQUASHES}: ${commit}\n`;
  return [shown(line(title)), clip(shown(body.trim()), BODY_LENGTH), trailers].filter(Boolean).join('\n\n');
}
