import { AlertFillIcon, CheckCircleFillIcon, CircleIcon, XCircleFillIcon } from '@primer/octicons-react';
import type { ReactNode } from 'react';
import type { BoardTask } from '../../../domain/board.js';
import type { DiffSize } from '../../../domain/events.js';
import type { Outcome } from '../../../domain/outcome.js';
import type { Mark } from '../../../domain/words.js';

const ICONS = { good: CheckCircleFillIcon, bad: XCircleFillIcon, warn: AlertFillIcon, none: CircleIcon };

/** Always beside words that say the same, so it is hidden from screen readers. */
export function Sign({ mark, size = 16 }: { mark: Mark; size?: number }) {
  const Icon = mark === 'busy' ? undefined : ICONS[mark];
  return (
    <span className={`sign ${mark}`} aria-hidden="true">
      {Icon ? <Icon size={size} /> : <span className="spinner" style={{ width: size, height: size }} />}
    </span>
  );
}

export const Pill = ({ mark, children }: { mark: Mark; children: ReactNode }) => (
  <span className={`pill ${mark}`}>{children}</span>
);

export const STATUS: Record<BoardTask['status'], { name: string; mark: Mark }> = {
  shipped: { name: 'Shipped', mark: 'good' },
  already_done: { name: 'Already done', mark: 'good' },
  running: { name: 'Running', mark: 'busy' },
  unresolved: { name: 'Unresolved', mark: 'warn' },
  stopped: { name: 'Stopped', mark: 'warn' },
  rejected: { name: 'Rejected', mark: 'bad' },
  errored: { name: 'Errored', mark: 'bad' },
  timed_out: { name: 'Timed out', mark: 'bad' },
  blocked: { name: 'Blocked', mark: 'none' },
  pending: { name: 'Pending', mark: 'none' },
};

const REASONS: Partial<Record<Outcome['reason'], string>> = { needs_input: 'Needs your answer', planned: 'Planned' };

export const outcomeName = ({ status, reason }: Outcome): string => REASONS[reason] ?? STATUS[status].name;

export const Lines = ({ insertions, deletions }: Omit<DiffSize, 'files'>) => (
  <span className="lines">
    <span className="good">+{insertions.toLocaleString('en')}</span>{' '}
    <span className="bad">−{deletions.toLocaleString('en')}</span>
  </span>
);
