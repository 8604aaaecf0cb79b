import type { PlanFormat } from '../../domain/task.js';

/** A plan's file. `text` has plain newlines, and every offset counts in it. */
export interface PlanFile {
  file: string;
  text: string;
  /** Which of Task Master's lists to read. */
  tag?: string;
}

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** One task, as another tool's plan has it. */
export interface PlanEntry {
  id: string;
  title: string;
  /** What is asked, beyond the title. */
  body: string;
  needs: string[];
  /** Nothing waits for a `dropped` task. Whatever needs a `deferred` one is put off with it. */
  state: 'open' | 'finished' | 'dropped' | 'deferred';
  file: string;
  /** The edits that mark it finished. Missing where the format has no way to say so. */
  finish?: (commit: string) => TextEdit[];
}

export interface Plan {
  format: PlanFormat;
  entries: PlanEntry[];
  /** What the file says outside its tasks. */
  background?: string;
  /** What the user should know of how it was read. */
  notes?: string[];
}

/** Answers with nothing for a file of another shape, and throws for one of its own shape that is broken. */
export type Reader = (source: PlanFile) => Plan | undefined;

/** Gives each entry the stage before its own as its needs. Those of one stage run side by side. */
export function inStages(stages: PlanEntry[][]): PlanEntry[] {
  let before: PlanEntry[] = [];
  return stages.flatMap((stage) => {
    const needs = before.map(({ id }) => id);
    // A stage that was finished out of turn waits for nothing, so the next one must wait in its place.
    const skipped = stage.every(({ state }) => state === 'finished');
    before = [...(skipped ? before.filter(({ state }) => state === 'open') : []), ...stage];
    return stage.map((entry) => ({ ...entry, needs }));
  });
}

export const oneAfterAnother = (entries: PlanEntry[]): PlanEntry[] => inStages(entries.map((entry) => [entry]));

type Part = string | null | undefined;

export const paragraphs = (...parts: Part[]): string =>
  parts
    .map((part) => part?.trim())
    .filter(Boolean)
    .join('\n\n');

/** A headed part of a task's text, or nothing if there is nothing to say. */
export const headed = (heading: string, text: Part): string => (text?.trim() ? `## ${heading}\n\n${text}` : '');

export const listed = (items: string[]): string =>
  items.map((item) => `- ${item.trim().replaceAll('\n', '\n  ')}`).join('\n');
