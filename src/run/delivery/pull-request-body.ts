import { fenced, inline } from '../../domain/pages/markdown.js';
import { evidenceSections } from '../../domain/pages/summary.js';
import { issueOf } from '../../domain/plan.js';
import { partsBranchOf } from '../../domain/spec.js';
import { clip } from '../../domain/text.js';
import { plainText, withoutCommands } from '../../forge/own-text.js';
import type { OpenRun } from '../open-run.js';
import { partSections } from './parts.js';

const TASK_LENGTH = 20_000;

/** The warnings that bear on the change. The others are about the submitter's machine. */
const ABOUT_THE_CHANGE = ['flaky', 'tests_weakened', 'tests_vacuous'];

/** What Gaffer measured on `commit`. The coder's own account is no evidence, and is left out. */
export function pullRequestBody(run: OpenRun, commit: string, issuePrefix: string): string {
  const { task, config } = run;
  const view = run.folder.view();
  const warnings = view.warnings
    .filter(({ kind }) => ABOUT_THE_CHANGE.includes(kind))
    .map(({ kind, message }) => ({ kind, message: message.replaceAll(`${view.dir}/`, '') }));
  const reviewers = config.reviewers.map(({ name }) => inline(name)).join(', ');
  // Events are redacted as they are recorded, which is before the escaping that would hide a secret from it.
  const evidence = [
    [
      view.checks.length > 0 ? 'Gaffer ran the checks below itself.' : 'No check is configured.',
      reviewers ? `Its reviewing agents (${reviewers}) left no blocker.` : 'No reviewing agent is configured.',
    ].join(' '),
    ...evidenceSections({ ...view, warnings }),
    ...partSections(run),
  ];
  const issues = (partsBranchOf(run.spec) ? task.keywords : [task.id]).flatMap((id) => issueOf(id, issuePrefix) ?? []);
  return [
    ...issues.map((issue) => `Closes #${issue}.`),
    `Written by a coding agent in Gaffer run \`${view.id}\`, round ${view.round} of ${view.rounds}, up to ${commit}.`,
    ...evidence.map((block) => plainText(run.redact(block))),
    '## Task',
    withoutCommands(fenced(clip(run.redact(task.prompt), TASK_LENGTH), 'text')),
  ].join('\n\n');
}
