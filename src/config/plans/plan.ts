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
  formerId?: string;
  title: string;
  /** What is asked, beyond the title. */
  body: string;
  /** The needs that the plan states. */
  needs: string[];
  /** Nothing waits for a `dropped` task. Whatever needs a `deferred` one is put off with it. */
  state: 'open' | 'finished' | 'dropped' | 'deferred';
  parent?: string;
  /** An epic with children is no work of its own. */
  isEpic?: boolean;
  /** In an ordered plan, neighbours that have this run side by side. */
  isIndependent?: boolean;
  file: string;
  line?: number;
  /** The edits that mark it finished. Missing where the format has no way to say so. */
  finish?: (commit: string) => TextEdit[];
}

export interface Plan {
  format: PlanFormat;
  entries: PlanEntry[];
  /** Whether each entry also waits for the one before it. */
  isOrdered?: boolean;
  /** What the file says outside its tasks. */
  background?: string;
  /** What the user should know of how it was read. */
  notes?: string[];
}

/** Teams name their own statuses, and decorate them. One that is not plainly an end is open. */
export function stateOf(status?: string | null): PlanEntry['state'] {
  const word = status?.toLowerCase().replace(/\P{L}/gu, '') ?? '';
  if (/^(done|completed?|closed|finished|resolved)$/.test(word)) return 'finished';
  if (/^(cancell?ed|wontdo|wontfix|pinned)$/.test(word)) return 'dropped';
  return /^(deferred|draft)$/.test(word) ? 'deferred' : 'open';
}

export const placeOf = ({ file, line }: PlanEntry): string => (line ? `${file}:${line}` : file);

/** An item is in the group of each of its keys. */
export function groupedBy<T>(items: T[], keysOf: (item: T) => string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(item);
    }
  }
  return groups;
}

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
