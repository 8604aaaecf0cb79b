import { describeResult } from '../../domain/check.js';
import { codeOf, messageOf } from '../../domain/errors.js';
import type { Finding, Review } from '../../domain/findings.js';
import { originalOf, placesOf, plainPath } from '../../domain/judge/originals.js';
import type { Halt } from '../../domain/objection.js';
import type { Ending } from '../../domain/outcome.js';
import { inline } from '../../domain/pages/markdown.js';
import { postedOn } from '../../domain/pull-request-review.js';
import { plural } from '../../domain/text.js';
import { plainText } from '../../forge/own-text.js';
import { ensureReview, type ReviewDraft } from '../../forge/rules/own-review.js';
import { diffShows } from '../../git/diff-lines.js';
import { digest } from '../../store/home.js';
import type { OpenRun } from '../open-run.js';
import { forgeOf } from './forge.js';
import { waitOutForge } from './patience.js';

/**
 * Passes a phase's answer on, but first posts it if it is the result of `review --pr --comment`. A phase that has to wait
 * for the forge is run again, and finds its own steps stored.
 */
export async function postingReview(run: OpenRun, phase: Promise<Halt | undefined>): Promise<Halt | undefined> {
  const halt = await phase;
  const pull = postedOn(run.spec);
  if (!pull || !halt || !['shipped', 'rejected'].includes(halt.ending.status)) return halt;
  try {
    const draft = await draftOf(run, halt.ending);
    const forge = await forgeOf(run.spec, run.env, run.signal);
    const url = await run.guarded(() => ensureReview(forge, String(pull), draft));
    run.record({ type: 'review.posted', number: pull, url });
  } catch (error) {
    const wait = waitOutForge(run, error);
    if (wait || (codeOf(error) !== 'github_failed' && codeOf(error) !== 'invalid_input')) throw wait ?? error;
    run.warn({ kind: 'review_not_posted', message: `The review was not posted. ${messageOf(error)}` });
  }
  return halt;
}

async function draftOf(run: OpenRun, result: Ending): Promise<ReviewDraft> {
  const { checks } = run.folder.view();
  const { reviews = [], findings: all = [] } = run.stored('1.judgement') ?? {};
  const findings = all.filter(({ dismissed }) => !dismissed);
  // Redacted before it is escaped, which would hide a secret from that.
  const shown = (text: string) => plainText(inline(run.redact(text)));
  const weighed = ({ severity, description }: Finding) => `**${severity}**: ${shown(description)}`;

  const comments = [];
  const elsewhere = [];
  for (const finding of findings) {
    const place = await lineOf(run, reviews, finding);
    if (place) comments.push({ ...place, body: weighed(finding) });
    else elsewhere.push(finding);
  }

  const blockers = findings.filter(({ severity }) => severity === 'blocker').length;
  const objection = result.reason === 'blockers' ? `${plural(blockers, 'blocker')}.` : shown(result.message);
  const verdict = result.status === 'shipped' ? 'Gaffer found no blocker.' : `Gaffer would not ship this: ${objection}`;
  const reviewers = reviews.map(({ reviewer }) => shown(reviewer)).join(', ');
  const bodyWith = (listed: Finding[]) =>
    [
      verdict,
      checks.map((check) => `- Check ${shown(`${check.name}: ${describeResult(check)}`)}`).join('\n'),
      ...listed.map((finding) =>
        [weighed(finding), ...placesOf(reviews, finding).map((it) => `(${shown(it)})`)].join(' '),
      ),
      `${reviewers ? `Reviewed by coding agents (${reviewers})` : 'No agent reviewed it'}, in run \`${run.spec.id}\`.`,
    ]
      .filter(Boolean)
      .join('\n\n');

  const commit = run.spec.start;
  // The same result for the same commit is not news, whichever run found it.
  const key = digest(
    commit,
    result.reason,
    checks.map(({ name, result }) => [name, result]),
    findings.map(weighed),
  );
  return { key, commit, comments, body: bodyWith(elsewhere), wholeBody: bodyWith(findings) };
}

/** The first line that the finding's reviewers named, among those that a comment can be put on. */
async function lineOf({ git, spec }: OpenRun, reviews: Review[], finding: Finding) {
  for (const source of finding.provenance) {
    const { file, line } = originalOf(reviews, source) ?? {};
    const path = plainPath(file);
    if (line && (await diffShows(git, spec.base.commit, spec.start, path, line))) return { path, line };
  }
  return undefined;
}
