import { constants } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import prettyMs from 'pretty-ms';
import type { CheckError, CheckResult, CheckRun } from '../../domain/check.js';
import type { EventOf } from '../../domain/events.js';
import { inMiB, LIMITS } from '../../domain/limits.js';
import { ending } from '../../domain/outcome.js';
import { MOST_LOSSES } from '../../domain/recovery.js';
import { readBytes } from '../../files/lines.js';
import { type Exit, launchFiles } from '../../process/launch.js';
import { awaitLaunch, bash, launchKey, startLaunch, wasLost } from '../launches.js';
import { type OpenRun, RunEnded } from '../open-run.js';

export interface CommandRequest extends Pick<EventOf<'command.started'>, 'purpose' | 'name' | 'round'> {
  command: string;
  cwd: string;
  commit: string;
  variant?: string;
  timeoutMs?: number;
  env?: Record<string, string>;
  /** Runs just before each new process. */
  before?: (generation: number) => Promise<void>;
}

export interface CommandResult {
  result: CheckResult;
  log: string;
  startedAt: number;
  durationMs: number;
}

export const logTail = (log: string, bytes = 16_000): string =>
  stripVTControlCharacters(readBytes(log, -bytes).toString());

export const withLog = (check: CheckRun) => ({ check, logTail: logTail(check.log) });

/** Runs one of the user's commands to its end under a keeper, or picks it up where it is. */
export async function runCommand(run: OpenRun, request: CommandRequest): Promise<CommandResult> {
  const { purpose, name, round, cwd, timeoutMs } = request;
  // Many runners watch for changes, or ask questions, unless this is set.
  const env = { CI: run.env.CI ?? 'true', ...request.env };
  for (let generation = 1; generation <= MOST_LOSSES; generation++) {
    const key = launchKey({ ...request, role: purpose }, generation);
    run.assertOpen();
    if (!run.events.has('command.started', key)) await request.before?.(generation);
    run.record({ type: 'command.started', purpose, name, round, launch: key }, key);
    await startLaunch(run, key, { argv: bash(request.command), cwd, round, timeoutMs, joinOutput: true, env });
    const exit = await awaitLaunch(run, key);
    if (wasLost(exit)) continue;
    const log = launchFiles(run.launchDir(key)).stdout;
    const { durationMs } = exit;
    return { result: resultOf(exit, request, log), log, startedAt: Date.parse(exit.at) - durationMs, durationMs };
  }
  throw new RunEnded(
    ending('errored', 'internal', `"${name}" was cut off ${MOST_LOSSES} times in a row. Is something killing it?`),
  );
}

function resultOf(exit: Exit, { timeoutMs = 0 }: CommandRequest, log: string): CheckResult {
  const error = (kind: CheckError['kind'], message: string): CheckResult => ({
    result: 'error',
    exitCode: null,
    error: { kind, message },
  });
  if (exit.kind === 'unstarted') return error('launch', `could not start: ${exit.message}`);
  if (exit.kind === 'signalled') return error('signal', `was killed by ${exit.signal}`);
  if (exit.kind !== 'exited') {
    return exit.kind === 'ended' && exit.cause === 'output_limit'
      ? error('output_limit', `printed more than the limit of ${inMiB(LIMITS.outputBytes)}`)
      : error('timeout', `timed out after ${prettyMs(timeoutMs)}`);
  }
  if (exit.code === 0) return { result: 'passed', exitCode: 0, error: null };
  if (exit.code === 127) return error('not_found', `could not start: ${culprit(log)} was not found`);
  if (exit.code === 126) return error('not_executable', `could not start: ${culprit(log)} is not executable`);
  // Bash turns a child's death by signal into a code that a runner could also exit with, so only bash's word counts.
  const signal = Object.entries(constants.signals).find(([, number]) => number === exit.code - 128)?.[0];
  if (signal && /^bash: line \d+: +\d+ \w/m.test(logTail(log, 2000))) return error('signal', `was killed by ${signal}`);
  return { result: 'failed', exitCode: exit.code, error: null };
}

/** The program that the shell complained of. This only words the message: the exit status has decided. */
function culprit(log: string): string {
  const complaints =
    /([^:\n]+): (?:command not found|not found|No such file|Permission denied|Is a directory|cannot exec)/g;
  return [...logTail(log).matchAll(complaints)].at(-1)?.[1]?.trim() ?? 'a program that it needs';
}
