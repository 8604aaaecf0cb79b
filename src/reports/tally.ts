import { stripVTControlCharacters } from 'node:util';
import type { Counts, FailingTest } from '../domain/check.js';
import type { Roster } from '../domain/proof/roster.js';

export type TestStatus = keyof Counts;

const MAX_FAILING = 50;
/** A log that names one failure over and over must not be studied to its end. */
const MAX_MENTIONS = 1000;
const MAX_LISTED = 100_000;
const NAME_LENGTH = 300;
export const MESSAGE_LENGTH = 1000;

export const noCounts = (): Counts => ({ passed: 0, failed: 0, errored: 0, skipped: 0 });

/** Counts tests, remembers the first that failed, and lists the names of the others. */
export class TestTally {
  readonly counts = noCounts();
  readonly failing: FailingTest[] = [];
  readonly roster: Roster = { passed: [], skipped: [] };
  #mentions = 0;

  get full(): boolean {
    return this.failing.length >= MAX_FAILING || this.#mentions >= MAX_MENTIONS;
  }

  add(counts: Counts): void {
    for (const status of Object.keys(counts) as TestStatus[]) this.counts[status] += counts[status];
  }

  absorb({ counts, failing, roster }: TestTally): void {
    this.add(counts);
    for (const test of failing) this.remember(test);
    for (const status of ['passed', 'skipped'] as const) for (const name of roster[status]) this.list(status, name);
  }

  list(status: keyof Roster, name: string): void {
    if (this.roster[status].length < MAX_LISTED) this.roster[status].push(tidyName(name));
  }

  count(status: TestStatus, test: FailingTest): void {
    this.counts[status]++;
    if (status === 'failed' || status === 'errored') this.remember(test);
    else this.list(status, test.name);
  }

  /** Runners often name a failure twice, and give its message only once. */
  remember(test: FailingTest): void {
    if (this.full) return;
    this.#mentions++;
    const name = tidyName(test.name);
    const message = tidy(test.message, MESSAGE_LENGTH);
    const known = this.failing.find((other) => other.name === name);
    if (known) known.message ||= message;
    else this.failing.push({ name, message });
  }
}

const tidyName = (name: string): string => tidy(name, NAME_LENGTH).replaceAll('\n', ' ');

const tidy = (text: string, length: number): string =>
  stripVTControlCharacters(text.trimStart().slice(0, length))
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .join('\n');
