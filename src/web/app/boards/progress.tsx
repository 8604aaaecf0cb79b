import type { BoardTask, Tally } from '../../../domain/board.js';
import { STATUS } from '../parts/marks.js';

export const sharesOf = (tally: Tally) =>
  (Object.keys(STATUS) as BoardTask['status'][]).flatMap((status) => {
    const count = tally[status];
    return count ? [{ status, count, ...STATUS[status] }] : [];
  });

export const tallyText = (tally: Tally): string =>
  sharesOf(tally)
    .map(({ count, name }) => `${count} ${name.toLowerCase()}`)
    .join(', ');

export const Progress = ({ tally }: { tally: Tally }) => (
  <span className="progress" aria-hidden="true">
    {sharesOf(tally).map(({ status, count, mark }) => (
      <span key={status} className={mark} style={{ flexGrow: count }} />
    ))}
  </span>
);
