import prettyMs from 'pretty-ms';
import { Store, useStore } from '../data/store.js';

const now = new Store(Date.now());
setInterval(() => now.set(Date.now()), 1000);

export function Ago({ at }: { at: string }) {
  const ms = useStore(now) - Date.parse(at);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ms < 60_000 ? 'just now' : `${prettyMs(ms, { compact: true })} ago`}
    </time>
  );
}

const Ticking = ({ from }: { from: string }) => span(Math.max(1000, useStore(now) - Date.parse(from)), 0);

/** Keeps counting while there is no end. */
export const Took = ({ from, to }: { from: string; to?: string | null }) => (
  <span className="number">{to ? span(Date.parse(to) - Date.parse(from)) : <Ticking from={from} />}</span>
);

export const span = (ms: number, digits = ms < 10_000 ? 1 : 0): string =>
  prettyMs(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: digits });
