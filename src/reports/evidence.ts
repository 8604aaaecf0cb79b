import { relative } from 'node:path';
import { type Counts, type FailingTest, total } from '../domain/check.js';
import { messageOf } from '../domain/errors.js';
import type { Warning } from '../domain/events.js';
import type { Roster } from '../domain/proof/roster.js';
import { readLog } from './log.js';
import { readReport } from './report.js';
import { leadsOut, reportFiles } from './report-files.js';
import { TestTally } from './tally.js';

export interface Evidence {
  counts: Counts | null;
  failing: FailingTest[];
  roster: Roster;
  warnings: Warning[];
}

export const NO_EVIDENCE: Evidence = { counts: null, failing: [], roster: { passed: [], skipped: [] }, warnings: [] };

interface FinishedCheck {
  log: string;
  cwd: string;
  /** A path or a glob, relative to `cwd`. */
  report?: string;
  /** When the check started, in epoch milliseconds. */
  since: number;
  /** Whether it ran in the sandbox, from where a link could lead to a file that it may not read. */
  sandboxed?: boolean;
}

/** What a check's report, or else its log, says of its tests. It never decides whether the check passed. */
export async function readEvidence({ log, cwd, report, since, sandboxed }: FinishedCheck): Promise<Evidence> {
  if (!report) return fromLog(log);

  const tally = new TestTally();
  const uncounted = async (file: string, reason: string): Promise<Evidence> => ({
    ...NO_EVIDENCE,
    failing: tally.failing.length > 0 ? tally.failing : (await fromLog(log)).failing,
    warnings: [{ kind: 'report_unusable', message: `The report ${file} gives no counts: ${reason.slice(0, 300)}.` }],
  });

  const files = await reportFiles(cwd, report);
  if (files.length === 0) return uncounted(report, 'it is missing');
  for (const file of files) {
    try {
      if (sandboxed && (await leadsOut(cwd, file))) throw new Error('a link leads from it out of the worktree');
      await readReport(file, since, tally);
    } catch (error) {
      // The other files' counts would pass for the whole.
      return uncounted(relative(cwd, file), messageOf(error));
    }
  }

  const empty = { kind: 'tests_weakened', message: `The report ${report} has no test in it.` };
  const { counts, failing, roster } = tally;
  return { counts, failing, roster, warnings: total(counts) === 0 ? [empty] : [] };
}

async function fromLog(log: string): Promise<Evidence> {
  const tally = new TestTally();
  const counted = await readLog(log, tally);
  return { counts: counted ? tally.counts : null, failing: tally.failing, roster: tally.roster, warnings: [] };
}
