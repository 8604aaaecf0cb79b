import type { Tally } from '../../protocol.js';
import { STATES } from '../parts/standing.js';

export const sharesOf = (tally: Tally) =>
  Object.entries(STATES).flatMap(([state, { name, mark }]) => {
    const count = tally[state as keyof Tally];
    return count ? [{ state, count, mark, name: state === 'question' ? 'asking' : name.toLowerCase() }] : [];
  });

export const tallyText = (tally: Tally): string =>
  sharesOf(tally)
    .map(({ count, name }) => `${count} ${name}`)
    .join(', ');

export const Progress = ({ tally }: { tally: Tally }) => (
  <span className="progress" aria-hidden="true">
    {sharesOf(tally).map(({ state, count, mark }) => (
      <span key={state} className={mark} style={{ flexGrow: count }} />
    ))}
  </span>
);
