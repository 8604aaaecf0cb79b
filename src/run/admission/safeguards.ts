// What a run is not started without, unless the user has said so.
import { existsSync, statSync } from 'node:fs';
import type { LoadedConfig } from '../../config/load.js';
import type { Config } from '../../domain/config.js';
import { invalidInput, NoSandbox } from '../../domain/errors.js';
import type { Task } from '../../domain/task.js';
import { writeOnce } from '../../files/records.js';
import type { Env } from '../../git/git.js';
import { systemTable } from '../../process/table.js';
import { programsOn } from '../../sandbox/confine.js';
import { probeSandbox } from '../../sandbox/probe.js';
import { digest, type Home } from '../../store/home.js';

/** A trial takes as long as a short run, so one that has passed stands until the next boot, or another bubblewrap. */
export async function assertSandboxWorks(loaded: LoadedConfig, root: string, env: Env, home?: Home): Promise<void> {
  if (!loaded.config.sandbox) return;
  const versions = programsOn(env.PATH || '/usr/bin:/bin').map((path) => path && [path, statSync(path).ctimeMs]);
  const passed = home?.path('programs', digest('sandbox', versions, systemTable().boot()));
  if (passed && existsSync(passed)) return;
  const failure = await probeSandbox(env, root);
  if (failure) throw new NoSandbox(`${failure.problem} ${failure.fix}`, !loaded.setsSandbox);
  if (passed) await writeOnce(passed, {}).catch(() => {});
}

/** With no task, it is asked for tasks that are still to come. */
export function assertChecked({ lacksChecks, checks, examiner }: Config, task?: Task): void {
  if (examiner && !checks.some(({ severity }) => severity === 'blocking')) {
    throw invalidInput(
      'An examiner needs a blocking check to run its tests. Name one with --check, or give --no-examine.',
    );
  }
  if (!lacksChecks || task?.done_when?.command) return;
  throw invalidInput(
    'No test command was found in the top folder, so nothing would check the work. ' +
      'Name one with --check, or in gaffer.toml, as in: checks = ["cd app && npm test"]. To do without, write checks = [].',
  );
}
