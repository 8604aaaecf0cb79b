import { clip } from '../text.js';
import type { Edit } from './crossing.js';
import type { CodeEvidence } from './gaps.js';
import { without } from './roster.js';
import { isCode } from './source-files.js';

const SILENCES =
  /(?:\/[/*]|#)\s*(@ts-(?:nocheck|ignore|expect-error)|(?:es|ox)lint-disable[\w-]*|biome-ignore[\w-]*|(?:type|pyright|mypy): ?ignore[\w-]*|(?:(?:ruff|flake8): )?noqa|pylint: ?disable|pragma: no cover|(?:istanbul|[cv]8) ignore|nolint|rubocop:disable)|(#!?\[allow\(.*?\)\]|@SuppressWarnings)/;

const MOST_IN_A_FILE = 20;

/** The comments and attributes that an edit adds to keep a linter, a type checker or a coverage tool quiet. */
export function suppressionsIn(edit: Edit): CodeEvidence['suppressions'] {
  const found = (source = '') =>
    source.split('\n').flatMap((whole, index) => {
      const match = SILENCES.exec(whole);
      return match ? { line: index + 1, text: clip(match[1] ?? match[2] ?? '', 60), whole: whole.trim() } : [];
    });
  if (!isCode(edit)) return [];
  const [before, after] = [found(edit.before), found(edit.after)];
  const byLine = ({ whole }: { whole: string }) => whole;
  // One that stays on a line which is edited is not new.
  return without(without(after, before, byLine), without(before, after, byLine), ({ text }) => text)
    .slice(0, MOST_IN_A_FILE)
    .map(({ line, text }) => ({ file: edit.path, line, text }));
}
