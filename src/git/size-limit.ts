/** How much one round may add to the user's repository. */
export interface SizeLimit {
  files: number;
  bytes: number;
}

export interface Addition {
  name: string;
  bytes: number;
}

/** The large files, and then the heaviest top-level folders, without which the additions are within the limit. */
export function excess(additions: Addition[], limit: SizeLimit): string[] {
  const large = additions.filter(({ bytes }) => bytes > limit.bytes).map(({ name }) => name);
  const groups = new Map<string, SizeLimit>();
  for (const { name, bytes } of additions) {
    if (bytes > limit.bytes) continue;
    const top = name.slice(0, name.indexOf('/') + 1) || name;
    const sum = groups.get(top) ?? { files: 0, bytes: 0 };
    groups.set(top, { files: sum.files + 1, bytes: sum.bytes + bytes });
  }

  const weight = ({ files, bytes }: SizeLimit) => Math.max(files / limit.files, bytes / limit.bytes);
  const taken = { files: 0, bytes: 0 };
  const over: string[] = [];
  for (const [top, { files, bytes }] of [...groups].sort(([, a], [, b]) => weight(a) - weight(b))) {
    const next = { files: taken.files + files, bytes: taken.bytes + bytes };
    if (weight(next) > 1) over.push(top);
    else Object.assign(taken, next);
  }
  return [...large, ...over.reverse()];
}
