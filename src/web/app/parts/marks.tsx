import {
  AlertFillIcon,
  CheckCircleFillIcon,
  CircleIcon,
  FeedMergedIcon,
  XCircleFillIcon,
} from '@primer/octicons-react';
import type { ReactNode } from 'react';
import type { DiffSize } from '../../../domain/events.js';
import type { Standing } from './standing.js';

type Mark = Standing['mark'];

const ICONS = {
  good: CheckCircleFillIcon,
  bad: XCircleFillIcon,
  warn: AlertFillIcon,
  none: CircleIcon,
  landed: FeedMergedIcon,
};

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

export const Lines = ({ insertions, deletions }: Omit<DiffSize, 'files'>) => (
  <span className="lines">
    <span className="good">+{insertions.toLocaleString('en')}</span>{' '}
    <span className="bad">−{deletions.toLocaleString('en')}</span>
  </span>
);
