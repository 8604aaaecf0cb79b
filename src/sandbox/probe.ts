import { mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NO_GRANTS, type Sandbox } from '../domain/sandbox.js';
import { removeTree } from '../files/trees.js';
import { awaitExit } from '../process/custody.js';
import { launch } from '../process/launch.js';
import { describeExit } from '../process/records.js';
import { confine } from './confine.js';
import { failureOf, SandboxFailure } from './failure.js';

const TIMEOUT_MS = 30_000;

/** Starts a real sandbox, which is the only proof that one works here. Undefined if it does. */
export async function probeSandbox(
  env: Record<string, string>,
  checkout: string,
  sandbox: Sandbox = NO_GRANTS,
): Promise<SandboxFailure | undefined> {
  const root = await mkdtemp(join(tmpdir(), 'gaffer-probe-'));
  const [dir, cwd, state] = ['launch', 'work', 'state'].map((name) => join(root, name)) as [string, string, string];
  try {
    await mkdir(cwd);
    const command = { argv: ['true'], cwd, env, submitted: env };
    const confined = await confine(dir, { ...command, sandbox, checkout, state, read: [], write: [], hide: [] });
    await launch(dir, { ...confined, cwd, deadline: Date.now() + TIMEOUT_MS, graceMs: 0, outputLimit: 2 ** 20 });
    const exit = await awaitExit(dir);
    const isFine = exit.kind === 'exited' && exit.code === 0;
    const other = new SandboxFailure(`A trial ${describeExit(exit)}.`, "See Gaffer's docs/sandbox.md.");
    return failureOf(dir, exit) ?? (isFine ? undefined : other);
  } catch (error) {
    if (error instanceof SandboxFailure) return error;
    throw error;
  } finally {
    await removeTree(root);
  }
}
