/** How much one round may add to the user's repository. */
export interface SizeLimit {
  files: number;
  bytes: number;
}

export interface Addition {
  name: string;
  bytes: number;
}

/** The large files, and then the heaviest folders, without which the additions are within the limit. */
export function excess(additions: Addition[], limit: SizeLimit): string[] {
  const weight = ({ files, bytes }: SizeLimit) => Math.max(files / limit.files, bytes / limit.bytes);
  const large = additions.filter(({ bytes }) => bytes > limit.bytes).map(({ name }) => name);
  const small = additions.filter(({ bytes }) => bytes <= limit.bytes);
  const sums = totals(small, placesOf);
  // A flood in src/generated must not take the rest of src with it.
  const groupOf = (name: string) => {
    const places = placesOf(name);
    return [places.findLast((place) => weight(sums.get(place) as SizeLimit) > 1) ?? (places[0] as string)];
  };

  const taken = { files: 0, bytes: 0 };
  const over: string[] = [];
  for (const [group, { files, bytes }] of [...totals(small, groupOf)].sort(([, a], [, b]) => weight(a) - weight(b))) {
    const next = { files: taken.files + files, bytes: taken.bytes + bytes };
    if (weight(next) > 1) over.push(group);
    else Object.assign(taken, next);
  }
  return [...large, ...over.reverse()];
}

/** The folders that a file lies in, from the top down, and then the file. */
const placesOf = (name: string): string[] => [
  ...[...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index + 1)),
  name,
];

function totals(additions: Addition[], keysOf: (name: string) => string[]): Map<string, SizeLimit> {
  const sums = new Map<string, SizeLimit>();
  for (const { name, bytes } of additions) {
    for (const key of keysOf(name)) {
      const sum = sums.get(key) ?? { files: 0, bytes: 0 };
      sums.set(key, { files: sum.files + 1, bytes: sum.bytes + bytes });
    }
  }
  return sums;
}
