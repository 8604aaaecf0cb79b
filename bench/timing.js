import { interrupted } from './interruption.js';

export async function timed(work) {
  interrupted.throwIfAborted();
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

export function median(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/**
 * Samples the sides in turn, and answers with each one's median. The order is reversed every time, so that neither
 * drift nor what one side leaves for the disk to do counts against the same side twice.
 */
export async function interleaved(repeats, sides, { before } = {}) {
  const names = Object.keys(sides);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let repeat = 0; repeat < repeats; repeat++) {
    await before?.();
    for (const name of repeat % 2 === 0 ? names : names.toReversed()) samples[name].push(await sides[name]());
  }
  for (const name of names) console.error(`  ${name}: ${samples[name].map(Math.round).join(' ')}`);
  return Object.fromEntries(names.map((name) => [name, median(samples[name])]));
}
