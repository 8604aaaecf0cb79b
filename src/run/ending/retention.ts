import type { RunFolder } from '../../store/run-folder.js';

const THEN = 'then run "gaffer reconcile".';

const FIXES: Record<string, (run: RunFolder) => string> = {
  custody_retained: () => `End the process or repair the file named, ${THEN}`,
  work_unsaved: (run) => `Remove the cause, or copy what you need from ${run.worktree('coder')} and delete it, ${THEN}`,
  cleanup_failed: (run) => `Delete ${run.workDir}, ${THEN}`,
};

/** Why an ended run still holds its worktree and its task's lock, and what a person can do about it. */
export function retentionOf(run: RunFolder): { cause: string; fix: string } {
  const warning = run.events.of('warning').findLast(({ kind }) => kind in FIXES);
  return {
    cause: warning?.message.trim().replace(/(?<!\.)$/, '.') ?? 'Its ending was cut short.',
    fix: FIXES[warning?.kind ?? '']?.(run) ?? 'Run "gaffer reconcile".',
  };
}
