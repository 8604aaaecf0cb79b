import { afterAll, beforeAll } from '@jest/globals';
import { World } from './world.js';

export * from './processes.js';
export * from './scripts.js';
export { connect, GafferError } from './world.js';

/** One world, and so one Temporal server and one worker, for all the tests of a file. */
export function useWorld(options) {
  const world = new World();
  // The first use on a machine installs the `temporal` program.
  beforeAll(() => world.open(options), 900_000);
  afterAll(() => world.close());
  return world;
}

/** A run's events so far. */
export async function eventsOf(world, run, type) {
  const events = [];
  for await (const event of (await world.client.get(run.id)).events({ follow: false })) events.push(event);
  return type ? events.filter((event) => event.type === type) : events;
}
