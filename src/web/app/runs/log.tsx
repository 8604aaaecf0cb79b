import { keepPreviousData } from '@tanstack/react-query';
import { useLayoutEffect, useRef, useState } from 'react';
import type { Log, LogPart } from '../../../domain/log.js';
import { useRead } from '../data/calls.js';
import { Button } from '../parts/controls.js';
import { Loaded } from '../parts/states.js';
import { Entries } from './entries.js';

/** A log of any size is shown this many bytes at a time. */
const WINDOW = 96 * 1024;
const END = { from: -WINDOW, length: WINDOW };

type Range = typeof END;

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

/** Opens at its end, and follows that while it grows. */
export function LogView({ run, log: { name, source, running } }: { run: string; log: Log }) {
  const [range, setRange] = useState<Range>(END);
  const query = useRead('log', { run, name, ...range }, { placeholderData: keepPreviousData });
  const box = useRef<HTMLDivElement>(null);
  /** Where the box is held as its content changes, until the reader scrolls away. */
  const held = useRef<'top' | 'bottom' | undefined>('bottom');
  const { data } = query;
  useLayoutEffect(() => {
    if (data && held.current) box.current?.scrollTo(0, held.current === 'top' ? 0 : box.current.scrollHeight);
    if (held.current === 'top') held.current = undefined;
  }, [data]);
  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: { currentTarget: HTMLElement }) => {
    if (held.current !== 'top') held.current = scrollHeight - scrollTop - clientHeight < 24 ? 'bottom' : undefined;
  };
  const go = (next: Range, edge: 'top' | 'bottom') => {
    held.current = edge;
    setRange(next);
  };
  return (
    <Loaded query={query} what="the log">
      {(part) => (
        <>
          <div
            className="log"
            role="log"
            aria-live="off"
            aria-label={source}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
            tabIndex={0}
            ref={box}
            onScroll={onScroll}
          >
            <Entries entries={part.entries} />
            {part.size === 0 && <p className="dim">{running ? 'Nothing yet.' : 'It printed nothing.'}</p>}
          </div>
          {part.to - part.from < part.size && <Pager part={part} range={range} source={source} go={go} />}
        </>
      )}
    </Loaded>
  );
}

interface PagerProps {
  part: LogPart;
  range: Range;
  source: string;
  go(range: Range, edge: 'top' | 'bottom'): void;
}

function Pager({ part: { from, to, size }, range, source, go }: PagerProps) {
  // From where it was asked for, not from `from`, which one long line could hold in place.
  const start = range.from < 0 ? Math.max(0, size + range.from) : range.from;
  const earlier = Math.max(0, start - WINDOW);
  const forward = (at: number) => go({ from: at, length: WINDOW }, 'top');
  return (
    <nav className="pager" aria-label={`Parts of ${source}`}>
      <Button disabled={from === 0} onClick={() => forward(0)}>
        Start
      </Button>
      <Button disabled={from === 0} onClick={() => go({ from: earlier, length: start - earlier }, 'bottom')}>
        Earlier
      </Button>
      <input
        type="range"
        aria-label="Place in the log"
        max={Math.max(0, size - WINDOW)}
        step="any"
        value={start}
        onChange={({ target }) => forward(Math.round(target.valueAsNumber))}
      />
      <span className="dim number">
        {bytes(to)} of {bytes(size)}
      </span>
      <Button disabled={to === size} onClick={() => forward(to)}>
        Later
      </Button>
      <Button disabled={to === size} onClick={() => go(END, 'bottom')}>
        End
      </Button>
    </nav>
  );
}
