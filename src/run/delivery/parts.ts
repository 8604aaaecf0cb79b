import { describeResult } from '../../domain/check.js';
import { fenced, inline } from '../../domain/pages/markdown.js';
import type { Run } from '../../domain/run.js';
import { partsBranchOf } from '../../domain/spec.js';
import { clip } from '../../domain/text.js';
import { boardOf } from '../../store/board-folder.js';
import { storedRun } from '../../store/runs.js';
import { latestOf } from '../../store/succession.js';
import type { OpenRun } from '../open-run.js';

/** For all the summaries together. GitHub takes a body of 65,536 characters. */
const SUMMARIES_LENGTH = 20_000;

/** The tasks whose work a run takes to one pull request, as Markdown blocks. Any other run has none. */
export function partSections({ folder, spec }: OpenRun): string[] {
  const tasks = partsBranchOf(spec) ? (boardOf(folder)?.view().tasks ?? []).filter(({ runId }) => runId) : [];
  const sections = tasks.flatMap(({ id, title, runId, message }) => {
    const stored = storedRun(folder.home, runId ?? '');
    const run = stored?.has('spec') ? latestOf(stored).view() : undefined;
    const shipped = run?.outcome?.status === 'shipped';
    const evidence = shipped ? evidenceOf(run, Math.floor(SUMMARIES_LENGTH / tasks.length)) : [inline(message)];
    return [`### ${inline(id)}: ${inline(title)}`, ...evidence];
  });
  return sections.length > 0 ? ['## Tasks', ...sections] : [];
}

function evidenceOf({ id, proof, checks, summary }: Run, room: number): string[] {
  const facts = [
    `Run: \`${id}\``,
    ...(proof ? [`Proof: ${inline(proof.summary)}`] : []),
    ...checks.map((check) => `Check ${inline(check.name)}: ${inline(describeResult(check))}`),
  ];
  const account = summary
    ? ["Its coder's own account, which is no evidence:", fenced(clip(summary, room), 'text')]
    : [];
  return [facts.map((fact) => `- ${fact}`).join('\n'), ...account];
}
