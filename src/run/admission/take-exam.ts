// A person takes the examiner's tests into the work, which then goes through its gates again.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { invalidInput, refused } from '../../domain/errors.js';
import type { ExaminersTest } from '../../domain/exam/exam.js';
import { plainPath } from '../../domain/judge/originals.js';
import { some } from '../../domain/text.js';
import { removeTree } from '../../files/trees.js';
import { createCommit } from '../../git/commit.js';
import { type File, filesAt, treeWith, writeText } from '../../git/files.js';
import type { OpenRun } from '../open-run.js';
import { commitMessage } from '../workspace.js';

export async function examOf(run: OpenRun): Promise<ExaminersTest[]> {
  const [tests, { commit, exam = [] }] = [run.lead.stored('exam') ?? [], run.folder.view()];
  // The tests can still be read when the repository is gone.
  const present = commit && tests.length > 0 ? await filesAt(run.git, commit).catch(() => undefined) : undefined;
  return tests.map((test) => ({
    ...test,
    result: exam.find(({ file }) => file === test.file)?.result ?? null,
    taken: present?.has(test.file) ?? false,
  }));
}

async function testsToTake(old: OpenRun, wanted: true | string[]): Promise<ExaminersTest[]> {
  const tests = await examOf(old);
  if (tests.length === 0) throw refused(`Run ${old.spec.id} has no tests by an examiner.`);
  const passed = tests.filter(({ result }) => result === 'passed').map(({ file }) => file);
  const files = wanted === true ? passed : wanted.map(plainPath);
  const all = some(
    tests.map(({ file }) => file),
    20,
  );
  if (files.length === 0) throw refused(`The work passes none of the examiner's tests. Name those to take: ${all}.`);
  const unknown = files.filter((file) => !tests.some((test) => test.file === file));
  if (unknown.length > 0) throw invalidInput(`The examiner has no test ${some(unknown)}. Its tests are ${all}.`);
  return tests.filter(({ file }) => files.includes(file));
}

/** A commit on top of `work` that adds the named tests, or with `true` those that the work passes. */
export async function withExamTests(old: OpenRun, work: string, wanted: true | string[]): Promise<string> {
  const { git } = old;
  const present = await filesAt(git, work);
  const files: File[] = [];
  for (const { file, text } of await testsToTake(old, wanted)) {
    const id = await writeText(git, text);
    const own = present.get(file);
    if (own && own.id !== id) throw refused(`The work has a ${file} of its own. Name the other tests to take.`);
    if (!own) files.push({ name: Buffer.from(file).toString('latin1'), mode: '100644', id });
  }
  if (files.length === 0) throw refused('The work has those tests already.');
  const scratch = await mkdtemp(join(tmpdir(), 'gaffer-index-'));
  const indexed = git.with({ GIT_INDEX_FILE: join(scratch, 'index') });
  const tree = await treeWith(indexed, work, files, []).finally(() => removeTree(scratch));
  // If signing fails here it fails for the run's own commits too, and the run warns of that.
  return createCommit(git, {
    tree,
    parents: [work],
    message: commitMessage(old, "Add the examiner's tests"),
    warn() {},
  });
}
