// Runs the checks on a commit with other people's tests laid over it. The tests are only ever files: git never sees them.
import { lstatSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CheckRun } from '../../domain/check.js';
import { type FileResult, resultsOf, type TestFile } from '../../domain/exam/results.js';
import { short } from '../../domain/text.js';
import { removeTree } from '../../files/trees.js';
import { CheckWorktree, inCheckTurn } from '../checks/check-worktree.js';
import { noteContents } from '../checks/contents.js';
import type { OpenRun } from '../open-run.js';
import { testingChecks } from '../proof/testing-checks.js';
import { seen } from '../proof/trials.js';
import { copyCaches, stateOf } from '../sandboxed.js';

export interface LaidFile {
  file: string;
  /** Null takes the commit's own file away. */
  content: Buffer | string | null;
  mode?: number;
}

export interface Sitting {
  round: number;
  commit: string;
  /** Unique among the sittings of one commit in one round. */
  name: string;
  /** Whether the coder must not learn what is in the files. */
  isSecret: boolean;
}

/** Answers with the checks' results, or with a set-up that failed. */
export function checkWith(run: OpenRun, sitting: Sitting, files: LaidFile[]): Promise<CheckRun[]> {
  const { round, commit, name, isSecret } = sitting;
  const stage = `${round}.${short(commit)}-${name}` as const;
  const worktree = new CheckWorktree(run, round, commit, 'exam', name);
  const { dir } = run.worktree('check');
  return run.once(`${stage}.sat`, async () => {
    const failedSetup = await worktree.prepare();
    if (failedSetup) return [failedSetup];
    await run.guardedOnce(`${stage}.laid`, async () => {
      await noteContents(run, { commit, isDoctored: true });
      if (isSecret) await copyCaches(run, dir);
      for (const file of files) await lay(dir, file);
    });
    const results: CheckRun[] = [];
    await inCheckTurn(run, async () => {
      for (const check of testingChecks(run)) results.push(await worktree.check(check));
    });
    // The coder's code has run beside the tests, and would read any copy that it made back in a later check's log.
    await run.guarded(async () => {
      await Promise.all([run.worktree('check').remove(), removeTree(stateOf(dir))]);
      await mkdir(dir, { recursive: true });
    });
    return results;
  });
}

/** The commit may have a link where a folder or the file belongs, which would lead the test to where its coder can read. */
async function lay(root: string, { file, content, mode }: LaidFile): Promise<void> {
  let folder = root;
  for (const name of file.split('/').slice(0, -1)) {
    folder = join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    await rm(folder, { force: true });
    await mkdir(folder);
  }
  await rm(join(root, file), { recursive: true, force: true });
  if (content !== null) await writeFile(join(root, file), content, { flag: 'wx', mode });
}

interface Paper {
  tests: (TestFile & Partial<LaidFile>)[];
  /** Fixtures and helpers, which have no result of their own. */
  support?: LaidFile[];
  /** The tests that fail on the commit as it is. */
  known?: string[];
}

/** Each file's result. All are run together, and then by itself each one of which that leaves a doubt. */
export async function runTestFiles(run: OpenRun, sitting: Sitting, paper: Paper): Promise<FileResult[]> {
  const { tests, support = [], known } = paper;
  const attempt = async (name: string, some: Paper['tests']) => {
    const files = [...support, ...some.map((test) => ({ content: test.text, ...test }))];
    return resultsOf(some, seen(run, await checkWith(run, { ...sitting, name }, files)), known);
  };
  const together = tests.length > 0 ? await attempt(sitting.name, tests) : [];
  const results: FileResult[] = [];
  for (const [index, test] of tests.entries()) {
    const settled = together.find(({ file }) => file === test.file);
    results.push(...(settled ? [settled] : await attempt(`${sitting.name}-${index + 1}`, [test])));
  }
  return results;
}
