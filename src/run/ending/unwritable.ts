import { type GafferError, messageOf, refused } from '../../domain/errors.js';
import type { Ending } from '../../domain/outcome.js';
import { isUnwritable, raiseSpareFence } from '../../store/spare-fence.js';
import type { OpenRun } from '../open-run.js';

/**
 * As much of a stop as can be done in a home that takes no record: the coder spends money whether or not there is room
 * to say that it ended. Answers with the error to throw.
 */
export async function stopUnrecorded(
  { folder }: OpenRun,
  { reason }: Ending,
  cause: unknown,
  endProcesses: () => Promise<void>,
): Promise<GafferError> {
  const asked = reason === 'requested' || reason === 'forced';
  const fenced = folder.has('ending') || (asked && raiseSpareFence(folder.home.dir, folder.file('ending')));
  // A launch's exit record comes last, so one that fails to be written is no failure to end it.
  await endProcesses().catch((error) => isUnwritable(error) || Promise.reject(error));
  const next = fenced ? 'run "gaffer reconcile"' : 'stop it again, or its coder is started anew';
  return refused(
    `The processes of run ${folder.id} were ended, and its work is kept. But its outcome cannot be written: ${messageOf(cause).replace(/, \w+( '.*')?$/, '')}. ` +
      `Make room in ${folder.home.dir}, or make it writable, and then ${next}.`,
  );
}
