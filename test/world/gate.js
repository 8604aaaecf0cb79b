import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { eventually } from './processes.js';

/** Holds scripted processes at a known point, until the test lets them go on. */
export class Gate {
  constructor(path) {
    this.path = path;
    /** Shell lines that note their process's arrival, and then wait. */
    this.wait = `echo $$ >> '${path}.pids'; until [ -e '${path}.open' ]; do sleep 0.05; done`;
  }

  /** The pid of every process that has come to the gate. */
  pids() {
    const file = `${this.path}.pids`;
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean).map(Number) : [];
  }

  /** Waits for the `count`th arrival, and answers with its pid. */
  reached(count = 1) {
    return eventually(() => this.pids()[count - 1]);
  }

  open() {
    writeFileSync(`${this.path}.open`, '');
  }
}
