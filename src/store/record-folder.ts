import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { GafferError } from '../domain/errors.js';
import { damaged, keepFirst, readRecord } from '../files/records.js';

/** A folder of records that are each written once. `Records` maps their names to their types. */
export class RecordFolder<Records extends { spec: { format: number } }> {
  #spec?: Records['spec'];

  /** `name` is what messages call it, and `format` the latest that this version reads. */
  constructor(
    readonly dir: string,
    private readonly kind: { name: string; format: number },
  ) {}

  get spec(): Records['spec'] {
    const { name, format } = this.kind;
    const spec = this.#spec ?? this.read('spec');
    if (!spec) throw new GafferError('not_found', `There is no ${name} in ${resolve(this.dir, '../..')}.`);
    if (typeof spec.format !== 'number') throw damaged(this.file('spec'), 'it names no format');
    if (spec.format > format) {
      const message = `The ${name} is stored in format ${spec.format}, and this Gaffer reads formats up to ${format}. Upgrade Gaffer to open it.`;
      throw new GafferError('unsupported_format', message);
    }
    this.#spec = spec;
    return spec;
  }

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  file(name: keyof Records & string): string {
    // Not `join`, whose tidying of the path showed in the profile of a large inbox.
    return `${this.dir}/${name}.json`;
  }

  has(name: keyof Records & string): boolean {
    return existsSync(this.file(name));
  }

  read<K extends keyof Records & string>(name: K): Records[K] | undefined {
    return readRecord(this.file(name));
  }

  /** Writes a record unless it exists, and answers with the one that stands. */
  keepFirst<K extends keyof Records & string>(name: K, value: Records[K]): Promise<Records[K]> {
    return keepFirst(this.file(name), value);
  }
}
