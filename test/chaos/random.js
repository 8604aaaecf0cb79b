import { createHash } from 'node:crypto';

/** A repeatable stream of choices. */
export class Random {
  #drawn = 0;

  constructor(seed) {
    this.seed = seed;
  }

  below(bound) {
    return (
      createHash('sha256')
        .update(`${this.seed}:${this.#drawn++}`)
        .digest()
        .readUInt32BE() % bound
    );
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  shuffled(items) {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }
}
