// Reviewers tie each part of the task to a line of code and a test. Gaffer believes only what it can look up.
import type { Requirement, Review } from '../findings.js';
import { isQuoteOf } from '../proof/accounting.js';
import { plainPath } from './originals.js';

/** "src/week.ts:12", or with a range of lines. */
export function citedIn(place: string | null): { file: string; line: number } | undefined {
  const [, file, line] = /^(.+?):(\d+)(?:[-:]\d+)?$/.exec(place?.trim() ?? '') ?? [];
  return file ? { file: plainPath(file), line: Number(line) } : undefined;
}

export interface Lookup {
  /** The texts that make up the task. */
  task: string[];
  /** The commit's version of a file that is cited. */
  textOf(file: string): string | undefined;
  hasTests(file: string, text: string): boolean;
}

const gapsOf = ({ code, test }: Requirement): number => (code ? 0 : 2) + (test ? 0 : 1);

/** One row for each quote that is in the task, gaps first. Of two reviewers, the one who found less is shown. */
export function requirementsIn(reviews: Review[], { task, textOf, hasTests }: Lookup): Requirement[] {
  const existing = (place: string | null, isRightKind: Lookup['hasTests']) => {
    const { file = '', line = 0 } = citedIn(place) ?? {};
    const text = textOf(file);
    return text?.split('\n')[line - 1]?.trim() && isRightKind(file, text) ? `${file}:${line}` : null;
  };
  const rows = reviews
    .flatMap(({ requirements = [] }) => requirements)
    .filter(({ task_quote }) => isQuoteOf(task, task_quote))
    .map(({ task_quote, code, test }) => ({
      task_quote,
      code: existing(code, () => true),
      test: existing(test, hasTests),
    }))
    .toSorted((a, b) => gapsOf(b) - gapsOf(a));
  return rows.filter((row, index) => rows.findIndex(({ task_quote }) => task_quote === row.task_quote) === index);
}
