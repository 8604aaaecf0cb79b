const SECONDS = { h: 3600, m: 60, s: 1 };

export function parseDuration(text) {
  const match = /(\d+)([hms])/.exec(text);
  if (!match) throw new RangeError(`Not a duration: ${text}`);
  return match[1] * SECONDS[match[2]];
}
