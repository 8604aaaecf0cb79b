import { AlertIcon, type Icon, SearchIcon } from '@primer/octicons-react';
import type { UseQueryResult } from '@tanstack/react-query';
import { Component, type ReactNode, useEffect, useId } from 'react';
import { Link } from 'wouter';
import { messageOf } from '../../../domain/errors.js';
import { address } from '../data/address.js';
import type { CallError } from '../data/calls.js';
import { Button } from './controls.js';

export function useTitle(title?: string): void {
  useEffect(() => {
    document.title = title ? `${title} · Gaffer` : 'Gaffer';
  }, [title]);
}

export const Empty = ({ icon: Glyph, title, children }: { icon: Icon; title: string; children?: ReactNode }) => (
  <div className="empty">
    <span className="emblem">
      <Glyph size={24} />
    </span>
    <p className="empty-title">{title}</p>
    {children}
  </div>
);

export const Missing = ({ message }: { message: string }) => (
  <Empty icon={SearchIcon} title="Not found">
    <p className="prose">{message}</p>
    <Link className="button" href={address('/')}>
      Go to the inbox
    </Link>
  </Empty>
);

interface LoadedProps<T> {
  query: UseQueryResult<T, CallError>;
  /** Such as "the inbox". */
  what: string;
  children(data: T): ReactNode;
}

/** The loading and failed states of every reading. What was read before stays while the server is away. */
export function Loaded<T>({ query: { data, error, refetch, isFetching }, what, children }: LoadedProps<T>) {
  if (data !== undefined && (!error || ['unreachable', 'unauthorized'].includes(error.code))) return children(data);
  if (!error) {
    return (
      <div className="skeleton" role="status" aria-label={`Loading ${what}`}>
        <span />
        <span />
        <span />
      </div>
    );
  }
  return (
    <div className="failure" role="alert">
      {error.code === 'not_found' ? (
        <Missing message={error.message} />
      ) : (
        <Empty icon={AlertIcon} title={`Could not read ${what}`}>
          <p className="prose">{error.message}</p>
          <Button busy={isFetching} onClick={() => refetch()}>
            Try again
          </Button>
        </Empty>
      )}
    </div>
  );
}

/** A record that a screen cannot draw must not leave the whole page blank. */
export class Contained extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError = (error: unknown) => ({ message: messageOf(error) });

  override render() {
    if (this.state.message === undefined) return this.props.children;
    return (
      <div className="failure" role="alert">
        <Empty icon={AlertIcon} title="Could not show this screen">
          <p className="prose">{this.state.message}</p>
          <Button onClick={() => location.reload()}>Reload</Button>
        </Empty>
      </div>
    );
  }
}

interface SectionProps {
  title: string;
  id?: string;
  count?: number;
  /** Stands at the other end of the heading's line. */
  beside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, id, count, beside, children }: SectionProps) {
  const heading = useId();
  return (
    <section className="section" id={id} aria-labelledby={heading}>
      <div className="section-head">
        <h2 id={heading}>{title}</h2>
        {count !== undefined && <span className="count">{count.toLocaleString('en')}</span>}
        {beside && <div className="beside">{beside}</div>}
      </div>
      {children}
    </section>
  );
}
