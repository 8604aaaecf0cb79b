import { isAlive } from '../world/processes.js';

/** The commands with which a user sees one task or board through. */
export class Commands {
  /** What commands that failed on their own had to say. */
  complaints = [];
  #running = new Set();

  constructor(world, id) {
    Object.assign(this, { world, id });
  }

  get latestPid() {
    return [...this.#running].map(({ pid }) => pid).findLast(isAlive);
  }

  /** Runs a command again whenever it is killed, or gives up on a service that is killed as it starts. */
  async insist(repo, args, hasEnded = ({ outcome }) => outcome) {
    while (this.complaints.length < 10) {
      // Detached, so that a Ctrl-C for the test does not stop the run.
      const command = this.world.gaffer([...args(), '--json'], { cwd: repo.dir, detached: true });
      this.#running.add(command);
      const { stdout, stderr, exitCode, isTerminated } = await command;
      this.#running.delete(command);
      if (isTerminated) continue;
      const json = stdout && JSON.parse(stdout);
      if (hasEnded(json)) return { json, exitCode };
      this.complaints.push(stderr);
    }
    throw new Error(`The commands for ${this.id} keep failing:\n${this.complaints.at(-1)}`);
  }
}
