import { homedir } from 'node:os';
import { fenced, inline } from '../../domain/pages/markdown.js';
import type { Run } from '../../domain/run.js';
import { short } from '../../domain/text.js';
import type { IssueState } from '../../domain/watch.js';
import { plainText } from '../../forge/own-text.js';

// What a watch says on an issue, where anyone may read it.

const shown = (text: string): string => plainText(inline(text));

/** Outcomes name files on this machine. */
const withoutPaths = (text: string, { dir, repo }: Run): string =>
  text.replaceAll(`${dir}/`, '').replaceAll(repo, '.').replaceAll(`${homedir()}/`, '~/');

export function progressComment(run: Run, state: IssueState, label: string): string {
  const { id, outcome, phase, round, rounds, pullRequest, branch, commit } = run;
  const again = `To start it again from scratch, remove the label ${shown(label)} and add it again.`;
  const headline = {
    working: `Gaffer is working on this: ${round > 0 ? `${phase}, round ${round} of ${rounds}` : 'getting ready'}.`,
    question: 'Gaffer has a question, below.',
    done: 'Gaffer has finished this.',
    failed: `Gaffer could not finish this. ${again}`,
    stopped: `Gaffer has stopped working on this. ${again}`,
    declined: '',
  }[state];
  const ending =
    outcome?.reason !== 'needs_input' &&
    outcome &&
    `**${outcome.status}** (${outcome.reason}): ${shown(withoutPaths(outcome.message, run))}`;
  const work = pullRequest
    ? `Pull request: ${pullRequest.url}`
    : outcome && commit && `Commit ${short(commit)} on \`${branch}\`.`;
  return [headline, ending, work, `Run \`${id}\`.`].filter(Boolean).join('\n\n');
}

export const declinedComment = (why: string, label: string): string =>
  `Gaffer has not taken this issue. ${why}\n\nSomeone with write access can read it, then remove the label ${shown(label)} and add it again.`;

export const questionComment = (run: Run): string =>
  [
    "Gaffer's coder has a question:",
    fenced(withoutPaths(run.outcome?.message ?? '', run), 'text'),
    'The next comment from someone with write access answers it, and the work resumes.',
  ].join('\n\n');
