import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventsOf } from '../../world/index.js';

/** What each agent in a role was asked, in order. */
export async function promptsOf(world, run, role) {
  const started = (await eventsOf(world, run, 'agent.started')).filter((event) => event.role === role);
  return started.map(({ launch }) => readFileSync(join(run.dir, 'launches', launch, 'prompt.md'), 'utf8'));
}

/** How each launch of a role ended, in order. */
export async function resultsOf(world, run, role = 'coder') {
  const finished = await eventsOf(world, run, 'agent.finished');
  return finished.filter((event) => event.role === role).map(({ result }) => result);
}
