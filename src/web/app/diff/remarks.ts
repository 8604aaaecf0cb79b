// What stands on a diff's lines: the reviewers' findings, and the user's comments.

import { isActiveBlocker, type Review } from '../../../domain/findings.js';
import { originalOf, plainPath } from '../../../domain/judge/originals.js';
import { untestedIn } from '../../../domain/proof/proof.js';
import type { Run } from '../../../domain/run.js';
import { clip } from '../../../domain/text.js';
import type { Mark } from '../../../domain/words.js';
import type { ChangedFile, Line } from './files.js';

export interface PlacedFinding {
  id: number;
  mark: Mark;
  label: string;
  from: string;
  text: string;
  /** Why it was dismissed. */
  aside?: string | null;
  path: string;
  line?: number;
}

/** What the reviewers found, and the lines that the tests say nothing of. */
export function placeFindings({ findings, proof }: Run, reviews: Review[]): PlacedFinding[] {
  const reviewed = findings.map((finding): Omit<PlacedFinding, 'id'> => {
    const { severity, dismissed, provenance } = finding;
    const pointed = provenance.map((source) => originalOf(reviews, source)).find((it) => it?.file && it.line);
    return {
      mark: isActiveBlocker(finding) ? 'bad' : dismissed || severity === 'nit' ? 'none' : 'warn',
      label: dismissed ? `${severity}, dismissed` : severity,
      from: [...new Set(provenance.map((source) => source.reviewer_name))].join(', '),
      text: finding.description,
      aside: dismissed ? finding.dismissal_rationale : null,
      path: plainPath(pointed?.file ?? finding.file),
      line: pointed?.line,
    };
  });
  const untested = untestedIn(proof).map(({ file, line, text }) => ({
    mark: 'warn' as const,
    label: 'untested',
    from: 'the proof',
    text,
    path: file,
    line,
  }));
  return [...reviewed, ...untested].map((finding, id) => ({ ...finding, id }));
}

export interface Comment {
  id: string;
  path: string;
  /** Its line, where that was last seen. */
  line: Line;
  /** The text of the lines before and after it, the nearest first. */
  around: [string[], string[]];
  /** Whether another line of the file's diff read the same. */
  hasTwin: boolean;
  text: string;
  isOpen: boolean;
  /** Set while its line is not in the diff. */
  isOutdated?: boolean;
}

const AROUND = 3;

const readsAs = (a: Line, b: Line) => a.text === b.text && Boolean(a.new) === Boolean(b.new);

export function anchorAt(lines: Line[], at: number): Pick<Comment, 'line' | 'around' | 'hasTwin'> {
  const line = lines[at] as Line;
  const texts = (from: number, to: number) => lines.slice(Math.max(0, from), to).map(({ text }) => text);
  return {
    line,
    hasTwin: lines.some((other) => other !== line && readsAs(other, line)),
    around: [texts(at - AROUND, at).reverse(), texts(at + 1, at + 1 + AROUND)],
  };
}

export const isOn = ({ line: own, isOutdated }: Comment, line: Line): boolean =>
  !isOutdated && own.new === line.new && own.old === line.old;

/** The comment on its line in another diff. Of lines with that text, the one whose neighbours are most alike is it. */
export function follow(comment: Comment, files: ChangedFile[]): Comment {
  const { path, line, around } = comment;
  const lines = files.filter((file) => file.path === path).flatMap((file) => file.lines);
  const likeness = (at: number) =>
    around.flatMap((texts, side) => texts.filter((text, far) => lines[at + (side ? 1 : -1) * (far + 1)]?.text === text))
      .length;
  const [best] = lines
    .flatMap((it, at) =>
      readsAs(it, line) ? { at, alike: likeness(at), off: Math.abs(numberOf(it) - numberOf(line)) } : [],
    )
    .sort((a, b) => b.alike - a.alike || a.off - b.off);
  // Another `}` or `return;` is not the one that was meant.
  const isIt = best && (!comment.hasTwin || best.alike * 2 >= around.flat().length);
  return isIt ? { ...comment, ...anchorAt(lines, best.at), isOutdated: false } : { ...comment, isOutdated: true };
}

const numberOf = (line: Line): number => line.new ?? line.old ?? 0;

export const placeOf = ({ path, line }: Comment): string => `${path}:${numberOf(line)}`;

/** The user's text and comments as one text for the coder, which knows the files but not the screen. */
export function feedbackOf(text: string, comments: Comment[]): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || numberOf(a.line) - numberOf(b.line))
    .map((comment) => {
      const { line, isOutdated } = comment;
      const note = isOutdated ? ' (a line that has changed since)' : line.new ? '' : ' (a line that you removed)';
      return `${placeOf(comment)}${note}\n> ${clip(line.text.trim(), 300)}\n${comment.text.trim()}`;
    });
  const heading = parts.length > 0 ? 'Comments on your change. Address each.' : '';
  return [text.trim(), heading, ...parts].filter(Boolean).join('\n\n');
}
