import { stripVTControlCharacters } from 'node:util';
import { type CheckRun, describeResult } from '../../domain/check.js';
import { type Finding, isActiveBlocker, type Judgement } from '../../domain/findings.js';
import { placesOf } from '../../domain/judge/originals.js';
import { fenced } from '../../domain/pages/markdown.js';
import { fit, head, tail } from './excerpt.js';
import { bullet, render } from './template.js';

export interface FailedCheck {
  check: CheckRun;
  logTail: string;
}

export interface PullRequestObjections {
  failedChecks: { name: string; summary: string; url?: string }[];
  requests: { author: string; body: string; path?: string; line?: number }[];
}

const FEEDBACK_BYTES = 20_000;
/** What is left for evidence beside a template's own words. */
const ROOM = 18_000;
const CHECKS_IN_DETAIL = 6;

export const feedback = (name: string, values: Record<string, string>): string =>
  head(render(`feedback/${name}`, values), FEEDBACK_BYTES);

export const list = (items: string[], bytes: number): string => fit(items.map(bullet), Math.floor(bytes));

export const checksFeedback = (failed: FailedCheck[]): string => feedback('checks', { checks: failures(failed) });

export const combinedFeedback = (target: string, failed: FailedCheck[]): string =>
  feedback('combined', { target, checks: failures(failed) });

export const protectedFeedback = (paths: string[]): string => feedback('protected', { paths: list(paths, ROOM) });

/** Feedback that is a page of `prompts/feedback` and a list. */
export const noticeFeedback = (name: string, items: string[], values: Record<string, string> = {}): string =>
  feedback(name, { ...values, items: list(items, ROOM) });

export const conflictFeedback = (target: string, files: string[]): string =>
  feedback('conflict', { target, files: list(files, ROOM) });

export function findingsFeedback({ reviews, findings, clusters }: Judgement): string {
  const listed = (wanted: (finding: Finding) => boolean) =>
    findings.flatMap((finding, index) => {
      if (!wanted(finding)) return [];
      const about = [finding.severity, ...placesOf(reviews, finding)].join(', ');
      // The synthesizer never saw the code, so its summary does not replace the reviewers' words.
      const said = finding.provenance
        .filter((source) => source.original_description !== finding.description)
        .map((source) => `${source.reviewer_name} wrote: ${source.original_description}`);
      return [[`Finding ${index + 1} (${about}): ${finding.description}`, ...said].join('\n')];
    });
  const causes = clusters.flatMap(({ anchor_file, label, members }) => {
    const quotes = members
      .filter(({ finding_index }) => !findings[finding_index]?.dismissed)
      .map(({ finding_index, quote }) => `Finding ${finding_index + 1}: "${quote}"`);
    return quotes.length > 1 ? [[label ? `${anchor_file}: ${label}` : anchor_file, ...quotes].join('\n')] : [];
  });
  const others = listed(({ severity, dismissed }) => severity !== 'blocker' && !dismissed);
  return feedback('findings', {
    clusters: list(causes, ROOM * 0.1),
    blockers: list(listed(isActiveBlocker), ROOM * 0.75),
    others: list(others, ROOM * 0.15),
  });
}

export function pullRequestFeedback({ failedChecks, requests }: PullRequestObjections): string {
  const room = failedChecks.length > 0 && requests.length > 0 ? ROOM / 2 : ROOM;
  const asked = requests.map(({ author, body, path, line }) => {
    const place = path ? `, on ${path}${line ? `:${line}` : ''}` : '';
    return `${author}${place}:\n${body}`;
  });
  const failed = failedChecks.map(
    ({ name, summary, url }) => `${name}${url ? ` (${url})` : ''}\n${stripVTControlCharacters(summary)}`,
  );
  return feedback('pull-request', { requests: list(asked, room), failedChecks: list(failed, room) });
}

export function failures(failed: FailedCheck[], room = ROOM): string {
  const detailed = failed.slice(0, CHECKS_IN_DETAIL);
  const others = failed.slice(CHECKS_IN_DETAIL).map(({ check }) => `${check.name}: ${describeResult(check)}`);
  const blocks = detailed.map((one) => failure(one, (room * 0.9) / detailed.length));
  if (others.length > 0) blocks.push('### Other checks that did not pass', list(others, room * 0.05));
  return blocks.join('\n\n');
}

function failure({ check, logTail }: FailedCheck, bytes: number): string {
  const tests = check.failing.map(({ name, message }) => stripVTControlCharacters(`${name}\n${message}`));
  const blocks = [
    `### ${head(`${check.name}: ${describeResult(check)}`, 400)}`,
    fenced(head(check.command, 400), 'sh'),
  ];
  if (check.baseline === 'failed') blocks.push('It failed before your change too, and must pass all the same.');
  if (check.result === 'error' && check.baseline === 'passed') blocks.push('It passed before your change.');
  if (tests.length > 0) blocks.push('Failing tests:', list(tests, bytes * 0.4));

  const log = readable(logTail);
  const left = Math.floor(bytes - Buffer.byteLength(blocks.join('\n\n')));
  if (log && left > 0) blocks.push(`The end of its log, ${check.log}:`, fenced(tail(log, left), 'text'));
  return blocks.join('\n\n');
}

/** A log as a terminal would have left it: no colours, and only the last state of each progress bar. */
const readable = (log: string): string =>
  stripVTControlCharacters(log)
    // A code fence must be longer than any run of backticks inside it.
    .replace(/`{10}`*/g, '```…')
    .split('\n')
    .map((line) => line.trimEnd().split('\r').at(-1))
    .join('\n')
    .trim();
