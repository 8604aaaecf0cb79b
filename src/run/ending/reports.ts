import { findingsPage } from '../../domain/pages/findings.js';
import { summaryPage } from '../../domain/pages/summary.js';
import type { Run } from '../../domain/run.js';
import { FORMAT } from '../../domain/spec.js';
import { replaceFile } from '../../files/records.js';
import type { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';

/** Writes the pages that people read in a run's folder, and its manifest for programs. */
export async function writeReports(run: OpenRun, custody: Run['custody'] = run.folder.custody): Promise<void> {
  const view = { ...run.folder.view(), custody };
  const launches = run.events.all().flatMap((event) => {
    if (event.type !== 'agent.started' && event.type !== 'command.started') return [];
    const role = event.type === 'agent.started' ? event.role : event.purpose;
    return { key: event.launch, role, name: event.name, round: event.round };
  });
  const files = {
    'summary.md': summaryPage(view),
    'findings.md': run.redact(
      findingsPage({ title: view.task.title, judgement: judgementOf(run, view.round), checks: view.checks }),
    ),
    'manifest.json': `${JSON.stringify({ format: FORMAT, ...view, launches }, null, 2)}\n`,
  };
  await Promise.all(Object.entries(files).map(([name, text]) => replaceFile(run.folder.path(name), text)));
}
