// The code that a change wrote, and what it takes to run the tests on a doctored copy of it.
import type { Check } from '../../domain/config.js';
import { mayRunCode, withoutLinters } from '../../domain/proof/commands.js';
import type { Overlay } from '../../domain/proof/crossing.js';
import { focusOn, relatedTests } from '../../domain/proof/focus.js';
import { withoutLintScripts } from '../../domain/proof/manifests.js';
import { isCode } from '../../domain/proof/source-files.js';
import { type ChangedFile, changedCode } from '../../syntax/changed-code.js';
import { languageOf } from '../../syntax/parse.js';
import type { OpenRun } from '../open-run.js';
import type { PartedChange, Tree } from './change.js';

/** Parsing holds up the worker, by about a second for each megabyte. */
const MOST_CHARACTERS = 4_000_000;

export interface Code {
  /** Undefined if there is too much of it, or it cannot be parsed. */
  files: ChangedFile[] | undefined;
  /** The changed files in languages that have no probes. */
  unknown: string[];
}

export async function codeOf(change: PartedChange): Promise<Code> {
  const { code } = change.crossing;
  const known = code.filter(({ path }) => languageOf(path));
  const size = known.reduce((sum, { before = '', after = '' }) => sum + before.length + after.length, 0);
  const isReadable = size <= MOST_CHARACTERS && known.every((it) => it.after === undefined || change.isText(it));
  return {
    files: isReadable ? await changedCode(known) : undefined,
    unknown: code.filter((edit) => !languageOf(edit.path) && isCode(edit)).map(({ path }) => path),
  };
}

/** The checks, as far as they may run code. A linter would only refuse the probes, and a rerun only costs time. */
export const runningCode = (checks: Check[]): Check[] =>
  checks
    .map((check) => ({ ...check, command: withoutLinters(check.command), retries: 0 }))
    .filter(({ command }) => mayRunCode(command));

/** One side of the change, with these texts in the place of its files. */
export function doctored(change: PartedChange, texts: Map<string, string>, on: Tree['on'] = 'change'): Tree {
  const overlay: Overlay = new Map([...texts].map(([path, text]) => [path, { text }]));
  for (const { path, before, after } of change.manifests) {
    const text = withoutLintScripts(path, (on === 'base' ? before : after) ?? '');
    if (text !== undefined) overlay.set(path, { text });
  }
  return { on, overlay };
}

/** Not their data, which has no assertions, and does not say which tests read it. */
export const writtenTests = ({ crossing }: PartedChange): string[] =>
  crossing.tests.flatMap(({ path, after }) => (after && languageOf(path) ? path : []));

/** The test files that the change writes, or else some that seem to be about its code. */
export async function nearestTests(change: PartedChange, files: ChangedFile[]): Promise<string[]> {
  const touched = writtenTests(change);
  const paths = files.map(({ path }) => path);
  return touched.length > 0 ? touched : relatedTests(paths, await change.untouchedTexts());
}

/** The test files to leave out of a tree, so that any runner runs little more than `wanted`. */
export async function allBut(run: OpenRun, change: PartedChange, wanted: string[]): Promise<string[]> {
  if (wanted.length === 0) return [];
  const needed = [
    ...run.config.checks.map(({ command }) => command),
    ...[...change.manifests, ...change.crossing.tests].map(({ after = '' }) => after),
  ];
  return focusOn(wanted, await change.untouchedTexts(), needed);
}
