import { InboxIcon, TasklistIcon } from '@primer/octicons-react';
import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import { INBOX_KINDS, type InboxKind } from '../../../domain/inbox.js';
import { plural } from '../../../domain/text.js';
import { dollars, facts, tokens } from '../../../domain/words.js';
import type { Answers } from '../../protocol.js';
import { address } from '../data/address.js';
import { useRead } from '../data/calls.js';
import { Button } from '../parts/controls.js';
import { Merge } from '../parts/run-actions.js';
import { Empty, Loaded, Section, useTitle } from '../parts/states.js';
import { spent } from '../parts/text.js';
import { Activity } from './activity.js';
import { Item } from './item.js';

type Inbox = Answers['inbox'];

const AT_FIRST = 25;

const HEADINGS: Record<InboxKind, string> = {
  question: 'Questions',
  failed: 'Failed',
  stale: 'Stale',
  ready: 'Ready to land',
};

const sum = ({ counts }: Inbox) => Object.values(counts).reduce((a, b) => a + b);

export function InboxScreen() {
  const [most, setMost] = useState(AT_FIRST);
  const inbox = useRead('inbox', { most }, { placeholderData: keepPreviousData });
  const count = inbox.data && sum(inbox.data);
  useTitle(count ? `Inbox (${count})` : 'Inbox');
  return (
    <>
      <div className="heading">
        <div>
          <h1>Inbox</h1>
          <p className="lead">
            {count ? `${plural(count, 'task')} ${count === 1 ? 'needs' : 'need'} you` : 'What needs you'}, in every
            repository.
          </p>
        </div>
        <Link className="button" href={address('/new/plan')}>
          <TasklistIcon size={14} /> New plan
        </Link>
      </div>
      <div className="columns">
        <div>
          <Loaded query={inbox} what="the inbox">
            {(data) => (count ? <Groups inbox={data} onMore={() => setMost(most * 4)} /> : <NothingToDo />)}
          </Loaded>
        </div>
        <div>
          {/* The server reads one thing at a time, and the inbox comes first. */}
          {!inbox.isPending && <Activity spend={<Spend inbox={inbox.data} />} />}
        </div>
      </div>
    </>
  );
}

function Groups({ inbox: { items, counts }, onMore }: { inbox: Inbox; onMore(): void }) {
  return INBOX_KINDS.filter((kind) => counts[kind] > 0).map((kind) => {
    const shown = items.filter((item) => item.kind === kind);
    const all = kind === 'ready' && shown.length > 1 && <Merge work={shown}>Merge these {shown.length}</Merge>;
    return (
      <Section key={kind} title={HEADINGS[kind]} count={counts[kind]} beside={all}>
        <ul className="card rows">
          {shown.map((item) => (
            <Item key={item.runId ?? `${item.boardId} ${item.taskId}`} item={item} />
          ))}
          {shown.length < counts[kind] && (
            <li className="more">
              <Button onClick={onMore}>Show more</Button>
            </li>
          )}
        </ul>
      </Section>
    );
  });
}

const NothingToDo = () => (
  <div className="card">
    <Empty icon={InboxIcon} title="Nothing needs you">
      <p>Questions, failures and work that is ready to land show up here.</p>
      <div className="buttons">
        <Link className="button primary" href={address('/new')}>
          Start a task
        </Link>
        <Link className="button" href={address('/new/plan')}>
          Start a plan
        </Link>
      </div>
    </Empty>
  </div>
);

function Spend({ inbox }: { inbox?: Inbox }) {
  const waiting = inbox && spent(inbox.usage);
  return (
    <Section title="Spend">
      <div className="card">
        <Loaded query={useRead('spend', {})} what="the spend">
          {({ runs, usage }) => (
            <div className="spend">
              <p>
                <strong>{dollars(usage) || (runs > 0 ? 'No cost reported' : '$0.00')}</strong> in the last 24 hours
              </p>
              <p>{facts(plural(runs, 'run'), tokens(usage))}</p>
              {waiting && <p>{waiting} on what is in the inbox, with retries</p>}
            </div>
          )}
        </Loaded>
      </div>
    </Section>
  );
}
