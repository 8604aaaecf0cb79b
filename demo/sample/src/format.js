/** Writes seconds the way people say them: 5400 is "1h30m". */
export function formatDuration(seconds) {
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  const said = Object.entries(parts).map(([unit, count]) => (count > 0 ? `${count}${unit}` : ''));
  return said.join('') || '0s';
}
