import picomatch from 'picomatch';

/** Tells the paths that any of a user's patterns covers. One that names a folder covers all that is in it. */
export function coveredBy(patterns: string[]): (path: string) => boolean {
  const bare = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  const matches = picomatch([...bare, ...bare.map((pattern) => `${pattern}/**`)], { dot: true, nonegate: true });
  return (path) => matches(path) || bare.some((literal) => path === literal || path.startsWith(`${literal}/`));
}
