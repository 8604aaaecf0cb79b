// What stands on a diff's lines: the reviewers' findings, and the user's comments.
import type { Finding, Review } from '../../../domain/findings.js';
import { originalOf, plainPath } from '../../../domain/judge/originals.js';
import { clip, short } from '../../../domain/text.js';
import type { Line } from './files.js';

export type PlacedFinding = Omit<Finding, 'id'> & { id: number; path: string; line?: number };

export const placeFindings = (findings: Finding[], reviews: Review[]): PlacedFinding[] =>
  findings.map((finding, id) => {
    const pointed = finding.provenance.map((source) => originalOf(reviews, source)).find((it) => it?.file && it.line);
    return { ...finding, id, path: plainPath(pointed?.file ?? finding.file), line: pointed?.line };
  });

export interface Comment {
  path: string;
  /** The line as it was when the comment was written. */
  line: Line;
  text: string;
  isOpen: boolean;
}

export const isOn = (comment: Comment, line: Line): boolean =>
  line.new ? comment.line.new === line.new : !comment.line.new && comment.line.old === line.old;

/** All the comments as one text for the coder, which knows the files but not the screen. */
export function feedbackOf(comments: Comment[], commit: string | null): string {
  const numberOf = ({ line }: Comment) => line.new ?? line.old ?? 0;
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || numberOf(a) - numberOf(b))
    .map((comment) => {
      const { path, line, text } = comment;
      const place = `${path}:${numberOf(comment)}${line.new ? '' : ' (a line that you removed)'}`;
      return `${place}\n> ${clip(line.text.trim(), 300)}\n${text.trim()}`;
    });
  return [`Comments on your change${commit ? `, as of ${short(commit)}` : ''}. Address each.`, ...parts].join('\n\n');
}
