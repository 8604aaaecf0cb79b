import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { adopt, readRecord } from '../files/records.js';

/** A folder of records that are each written once. `Records` maps their names to their types. */
export class RecordFolder<Records> {
  constructor(readonly dir: string) {}

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  file(name: keyof Records & string): string {
    return this.path(`${name}.json`);
  }

  has(name: keyof Records & string): boolean {
    return existsSync(this.file(name));
  }

  read<K extends keyof Records & string>(name: K): Records[K] | undefined {
    return readRecord(this.file(name));
  }

  /** Writes a record unless it exists, and answers with the one that stands. */
  adopt<K extends keyof Records & string>(name: K, value: Records[K]): Promise<Records[K]> {
    return adopt(this.file(name), value);
  }
}
