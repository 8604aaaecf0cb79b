import { describeSandbox, type Sandbox } from '../../domain/sandbox.js';
import type { Diagnosis } from '../../domain/upkeep.js';
import type { Env } from '../../git/git.js';
import { absentGrants } from '../../sandbox/grants.js';
import { probeSandbox } from '../../sandbox/probe.js';
import { about } from './diagnosis.js';

/** A sandbox that is off breaks nothing, but the user learns whether it could be turned on. */
export async function examineSandbox(sandbox: Sandbox | undefined, root: string, env: Env): Promise<Diagnosis> {
  const { ok, broken } = about('Sandbox');
  const failure = await probeSandbox(env, root, sandbox);
  const remarks = [describeSandbox(sandbox), ...absentGrants(sandbox, root, env)];
  if (sandbox)
    return failure ? broken(failure.problem, `${failure.fix} Or do without it: --no-sandbox.`) : ok(remarks.join(' '));
  return ok(
    failure
      ? `Off, and it would not start here: ${failure.problem} ${failure.fix}`
      : 'Off, but it works here. To turn it on, remove sandbox = false.',
  );
}
