const SECONDS = { h: 3600, m: 60, s: 1 };

export function parseDuration(text) {
  if (/^\d+$/.test(text)) {
    return text;
  }
  if (!/^(\d+[hms])+$/.test(text)) throw new RangeError(`Not a duration: ${text}`);
  return [...text.matchAll(/(\d+)([hms])/g)].reduce((sum, [, count, unit]) => sum + count * SECONDS[unit], 0);
}
