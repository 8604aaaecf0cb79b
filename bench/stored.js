import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Stores a real run's records again under older ids, newest first, since making so many real runs would take an hour.
 * `changesFor` maps other text in the records to what the nth copy has for it.
 */
export function storeCopies({ id, dir, startedAt }, copies, changesFor = () => ({})) {
  const records = readdirSync(dir)
    .filter((name) => /\.jsonl?$/.test(name))
    .map((name) => [name, readFileSync(join(dir, name), 'utf8')]);
  return Array.from({ length: copies }, (_, n) => {
    const time = new Date(Date.parse(startedAt) - (n + 1) * 60_000);
    const copyId = `${time.getTime().toString(36)}copy`;
    const copyDir = join(dirname(dir), copyId);
    mkdirSync(copyDir);
    const changes = Object.entries({ [id]: copyId, [startedAt]: time.toISOString(), ...changesFor(n) });
    for (const [name, text] of records) {
      const changed = changes.reduce((so, [from, to]) => so.replaceAll(from, to), text);
      writeFileSync(join(copyDir, name), changed);
    }
    return copyId;
  });
}
