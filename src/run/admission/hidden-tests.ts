// A task's hidden tests are copied into its run's folder, where no sandbox can look and no later edit counts.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { invalidInput } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { inMiB, LIMITS } from '../../domain/limits.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Source, Spec } from '../../domain/spec.js';
import type { Task } from '../../domain/task.js';
import { type Env, Git } from '../../git/git.js';
import { holds } from '../../sandbox/paths.js';
import { RunFolder } from '../../store/run-folder.js';
import { pathsToCopy } from '../checks/copy.js';

const MOST_FILES = 5000;

/** The folder that a task names. That of a task with a file of its own is absolute already. */
export const hiddenTestsOf = (spec: Spec): string | undefined =>
  spec.mode === 'merge' || !spec.task.hidden_tests ? undefined : resolve(spec.checkout, spec.task.hidden_tests);

export const frozenTests = (run: RunFolder): string => (run.contest ?? run).path('hidden');

export const filesIn = async (folder: string): Promise<string[]> =>
  (await glob('**', { cwd: folder, dot: true, ignore: ['**/.git', '**/.git/**'] })).sort();

const refusal = ({ id }: Pick<Task, 'id'>, problem: string) => invalidInput(`Task ${id}: hidden_tests ${problem}`);

/** Refuses a folder that cannot serve, or that a coder could read. Answers with its files. */
export async function assertHidden(source: Source, task: Task, env: Env): Promise<string[]> {
  const { repo, checkout, config } = source;
  if (!task.hidden_tests) return [];
  if (isUrl(repo)) throw refusal(task, 'cannot go with a URL, whose hosts do not have the folder. Use a checkout.');
  const given = resolve(checkout, task.hidden_tests);
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) throw refusal(task, `names no folder: ${given}`);
  const folder = realpathSync(given);
  if (holds(folder, checkout)) throw refusal(task, `names ${given}, which holds the repository itself.`);
  if (holds(checkout, folder)) await assertUnshared(source, task, relative(checkout, folder), env);

  const files = await filesIn(folder);
  if (files.length === 0) throw refusal(task, `names ${given}, which has no files.`);
  const bytes = files.reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);
  if (files.length > MOST_FILES || bytes > LIMITS.boardBytes) {
    throw refusal(task, `names ${given}, which is over ${MOST_FILES} files or ${inMiB(LIMITS.boardBytes)}.`);
  }
  if (!config.checks.some(({ severity }) => severity === 'blocking')) {
    throw refusal(task, 'needs a blocking check to run them. Name one with --check, or in gaffer.toml.');
  }
  return files;
}

async function assertUnshared({ checkout, config }: Source, task: Task, path: string, env: Env): Promise<void> {
  const git = new Git(checkout, env);
  const answers = await Promise.all([
    git.text(['ls-files', '--', path]),
    git.text(['rev-list', '--all', '--full-history', '-1', '--', path]),
  ]);
  if (answers.some(Boolean)) {
    const problem = 'which is tracked in the repository, or was, so a coder can read it';
    throw refusal(task, `names ${path}, ${problem}. Keep the tests in a folder that git has never had.`);
  }
  const copied = await pathsToCopy({ config, env, spec: { checkout }, warn: () => {} });
  if (copied.some((other) => holds(other, path) || holds(path, other))) {
    throw refusal(task, `names ${path}, which "copy" puts in the coder's worktree.`);
  }
}

/** Whoever reaches Temporal must not have the host's other files put where the code that they asked for can read. */
export function assertInCheckout({ checkout, commonDir, config }: Source, task: Task): void {
  const given = task.hidden_tests && resolve(checkout, task.hidden_tests);
  if (!given || !config.sandbox || !existsSync(given)) return;
  const folder = realpathSync(given);
  if (holds(checkout, folder) && !holds(commonDir, folder)) return;
  throw refusal(task, 'of a start through Temporal must be an untracked folder of the checkout.');
}

export const warningsOfHidden = ({ config }: Source, { hidden_tests }: Task): Warning[] =>
  hidden_tests && !config.sandbox
    ? [
        {
          kind: 'tests_not_hidden',
          message: 'Without the sandbox the hidden tests are not hidden: a coder that looks can read them.',
        },
      ]
    : [];

/** A retry takes the folder as it is now, and the earlier run's copy if the folder has gone. */
export async function freezeHiddenTests(run: RunFolder, env: Env): Promise<void> {
  const { spec, home } = run;
  const named = hiddenTestsOf(spec);
  if (!named || (spec.mode !== 'task' && spec.mode !== 'review')) return;
  const earlier = spec.retry && !existsSync(named) && frozenTests(new RunFolder(home, spec.retry.of));
  const from = earlier && existsSync(earlier) ? earlier : named;
  for (const file of from === named ? await assertHidden(spec, spec.task, env) : await filesIn(from)) {
    const copy = join(frozenTests(run), file);
    await mkdir(dirname(copy), { recursive: true });
    await copyFile(join(from, file), copy);
  }
}
