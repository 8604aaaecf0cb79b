import { overridden } from '../../domain/config.js';
import type { Task } from '../../domain/task.js';
import type { RawStart } from '../../domain/workflow-interface.js';
import { type Env, Git } from '../../git/git.js';
import type { Home } from '../../store/home.js';
import { assertDeliverable } from '../delivery/forge.js';
import type { NewRun } from './admit.js';
import { assertInCheckout } from './hidden-tests.js';
import { baseAfter } from './needs.js';
import { readSource } from './source.js';

/** The run that a start through Temporal asks for, in a repository that this host has opened. */
export async function draftRaw(
  { repo, task, base, overrides, preflight = true, after = [], board }: RawStart & { task: Task },
  { home, env, signal }: { home: Home; env: Env; signal: AbortSignal },
): Promise<NewRun> {
  const { source, picked } = await readSource({ ...overridden(task, overrides ?? {}), repo, base, home, env, signal });
  assertInCheckout(source, task);
  const git = new Git(source.checkout, env);
  // Work that was squashed onto the target is in the base, and its own commit is only on the host that made it.
  const needed = source.config.deliver === 'merge' ? await presentAmong(git, after) : after;
  const from = await baseAfter(git, source.base, needed);
  const warnings = [
    ...source.warnings,
    // The starter has no terminal on which to be told.
    ...picked.map((message) => ({ kind: 'picked', message })),
    ...(await assertDeliverable(source, env)),
  ];
  return { ...source, mode: 'task', base: from, warnings, task, preflight, builtOn: [], board };
}

async function presentAmong(git: Git, commits: string[]): Promise<string[]> {
  const found = commits.length > 0 ? await git.resolve(...commits.map((commit) => `${commit}^{commit}`)) : [];
  return found.filter((commit) => commit !== undefined);
}
