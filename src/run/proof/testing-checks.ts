// The commands that the proof runs across a change.
import type { Check } from '../../domain/config.js';
import { onlyLints, onlyTests } from '../../domain/proof/commands.js';
import { testFiles } from '../../domain/proof/test-files.js';
import { doneWhenCommand } from '../checks/done-when.js';
import { blockingChecks } from '../checks/remembered.js';
import type { OpenRun } from '../open-run.js';

/** The blocking checks that may run tests. Where there is none, the task's own tests stand in. */
export function testingChecks(run: OpenRun): Check[] {
  const blocking = blockingChecks(run);
  const testing = blocking.filter(({ command }) => !onlyLints(command));
  return [testing, doneWhenTests(run), blocking].find((checks) => checks.length > 0) ?? [];
}

/** The task's `done_when` command, if it runs tests, and no check is the same. */
export function doneWhenTests(run: OpenRun): Check[] {
  const own = doneWhenCommand(run);
  if (!own || blockingChecks(run).some(({ command }) => command === own.command)) return [];
  const isTest = testFiles(run.config.tests);
  return onlyTests(own.command, (path) => isTest(path) || /check|verify/.test(path)) ? [own] : [];
}
