import { agentOf, type Entry, FIRST_RIVAL } from '../../domain/rivals/rivals.js';
import type { Spec } from '../../domain/spec.js';
import { RunFolder } from '../../store/run-folder.js';
import { markUnreleased, namesOf, newId, unmark } from '../../store/runs.js';
import { askWorker } from '../../store/start-requests.js';
import type { OpenRun } from '../open-run.js';

/** Gives each rival its run, and has its workflow started. Under the lock, so that an ending sees them all. */
export function enlist(run: OpenRun): Promise<void> {
  return run.guardedOnce('enlisted', async () => {
    const names = [FIRST_RIVAL, ...(run.config.rivals ?? []).map(({ name }) => name)];
    const entries = names.map((name) => ({ name, runId: newId() }));
    for (const entry of await run.folder.keepFirst('rivals', entries)) {
      const rival = new RunFolder(run.folder.home, entry.runId);
      if (!rival.has('spec')) {
        // The mark of a worker that died here would have reconciliation remove the folder.
        await unmark(rival);
        await markUnreleased(rival);
        await rival.keepFirst('env', run.env);
        await rival.keepFirst('spec', specOf(run, entry));
      }
      await askWorker(rival);
    }
  });
}

function specOf({ spec, config }: OpenRun, entry: Entry): Spec {
  if (spec.mode !== 'task') throw new Error('Only a task has rivals.');
  return {
    ...spec,
    ...namesOf(spec.task.id, entry.runId),
    id: entry.runId,
    execution: undefined,
    rival: { ...entry, contest: spec.id },
    // The contest has the task's seat on its board, and announces its one outcome.
    board: spec.board && { ...spec.board, workflowId: undefined },
    config: { ...config, agent: agentOf(config, entry.name), on_outcome: undefined, notify: undefined },
    retry: spec.retry && { ...spec.retry, conversation: undefined },
  };
}
