import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import { INBOX_KINDS, type InboxKind } from '../../../domain/inbox.js';
import type { Answers } from '../../protocol.js';
import { useRead } from '../data/calls.js';
import { Button } from './controls.js';
import { Item } from './item.js';
import { Merge, stepOf } from './run-actions.js';
import { Section } from './states.js';

const AT_FIRST = 25;

const HEADINGS: Record<InboxKind, string> = {
  question: 'Questions',
  failed: 'Failed',
  stale: 'Stale',
  ready: 'Ready to land',
};

/** The whole inbox, or one board's part of it. */
export function useInbox(board?: string) {
  const [most, setMost] = useState(AT_FIRST);
  return {
    inbox: useRead('inbox', { board, most }, { placeholderData: keepPreviousData }),
    onMore: () => setMost(most * 4),
  };
}

export function Groups({ inbox: { items, counts }, onMore }: { inbox: Answers['inbox']; onMore(): void }) {
  return INBOX_KINDS.filter((kind) => counts[kind] > 0).map((kind) => {
    const shown = items.filter((item) => item.kind === kind);
    const work = kind === 'ready' ? shown.filter(({ next }) => stepOf(next) === 'merge') : [];
    const verified = work.filter((item) => item.verified);
    const all = work.length > 1 && (
      <div className="buttons">
        {verified.length < work.length && <Merge work={verified}>Merge the {verified.length} verified</Merge>}
        <Merge work={work}>Merge these {work.length}</Merge>
      </div>
    );
    return (
      <Section key={kind} title={HEADINGS[kind]} count={counts[kind]} beside={all}>
        <ul className="card rows">
          {shown.map((item) => (
            <Item key={item.runId ?? item.boardId} item={item} />
          ))}
          {shown.flatMap(({ unstarted, taskId }) => unstarted ?? taskId).length < counts[kind] && (
            <li className="more">
              <Button onClick={onMore}>Show more</Button>
            </li>
          )}
        </ul>
      </Section>
    );
  });
}
