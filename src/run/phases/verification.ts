import picomatch from 'picomatch';
import { checksFeedback, protectedFeedback } from '../../agents/prompts/feedback.js';
import type { Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { some } from '../../domain/text.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import { flawIn } from '../flaws.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate, sendBack } from '../rounds.js';

export const isVerified = (run: OpenRun, round: number): boolean => run.stored(`${round}.verified`) === true;

/** Holds the round's candidate against the protected paths and the checks. */
export async function verify(run: OpenRun, round: number): Promise<Halt | undefined> {
  run.enter('verifying', round);
  const { commit, paths } = requireCandidate(run, round);

  const touched = paths.filter(isProtectedBy(run.config.protect));
  if (touched.length > 0) {
    return sendBack(run, round, {
      ending: ending('rejected', 'protected_path', `The change touches protected paths: ${some(touched)}.`),
      feedback: protectedFeedback(touched),
    });
  }

  const flaw = await flawIn(run, round);
  if (flaw) return sendBack(run, round, flaw);

  const failed = await checkCommit(run, round, commit, run.config.checks);
  if (failed.length > 0) {
    return sendBack(run, round, {
      ending: ending('rejected', 'checks_failed', describeFailures(failed)),
      feedback: checksFeedback(failed),
    });
  }
  await run.once(`${round}.verified`, () => true);
  return undefined;
}

/** A pattern that names a folder covers all that is in it. */
function isProtectedBy(patterns: string[]): (path: string) => boolean {
  const bare = ['gaffer.toml', ...patterns].map((pattern) => pattern.replace(/^\.?\/|\/$/g, ''));
  const matches = picomatch([...bare, ...bare.map((pattern) => `${pattern}/**`)], { dot: true, nonegate: true });
  return (path) => matches(path) || bare.some((literal) => path === literal || path.startsWith(`${literal}/`));
}
