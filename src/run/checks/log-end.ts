import type { CheckRun } from '../../domain/check.js';
import { clip } from '../../domain/text.js';
import type { OpenRun } from '../open-run.js';
import { logTail } from './command.js';

const LINES = 12;
const LONGEST_LINE = 160;

/** Adds the end of a failed check's log, for pages. Only now are the run's secrets at hand, to take them out. */
export function withLogEnd(run: OpenRun, check: CheckRun): CheckRun {
  if (check.result === 'passed') return check;
  const lines = run.redact(logTail(check.log)).split(/[\r\n]+/);
  const last = lines.filter((line) => line.trim()).slice(-LINES);
  return last.length > 0 ? { ...check, logEnd: last.map((line) => clip(line, LONGEST_LINE)).join('\n') } : check;
}
