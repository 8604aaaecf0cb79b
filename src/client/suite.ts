import { messageOf } from '../domain/errors.js';
import type { Diagnosis } from '../domain/upkeep.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { about } from '../upkeep/doctor/diagnosis.js';
import { compareSuite } from '../upkeep/doctor/suite.js';
import type { ClientContext } from './context.js';

/** How the checks do in the sandbox. A trial that cannot be made is no failure of the command that asked for it. */
export async function trySuite(
  context: ClientContext,
  named: { repo?: string; config?: string },
): Promise<Diagnosis[]> {
  const notice = (message: string) => context.notice(message);
  const found = await compareSuite(named, {
    env: captureEnvironment(context.env),
    home: context.home.dir,
    notice,
  }).catch((error) =>
    about('Suite').warning(`The checks were not tried: ${messageOf(error)}`, 'Correct that, and run "gaffer doctor".'),
  );
  return found ? [found] : [];
}
