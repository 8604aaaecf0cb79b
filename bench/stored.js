import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Stores a real run's records again under older ids, since making so many real runs would take an hour. */
export function storeCopies({ id, dir, startedAt }, copies) {
  const records = readdirSync(dir)
    .filter((name) => /\.jsonl?$/.test(name))
    .map((name) => [name, readFileSync(join(dir, name), 'utf8')]);
  return Array.from({ length: copies }, (_, n) => {
    const time = new Date(Date.parse(startedAt) - (n + 1) * 60_000);
    const copyId = `${time.getTime().toString(36)}copy`;
    const copyDir = join(dirname(dir), copyId);
    mkdirSync(copyDir);
    for (const [name, text] of records)
      writeFileSync(join(copyDir, name), text.replaceAll(id, copyId).replaceAll(startedAt, time.toISOString()));
    return copyId;
  });
}
