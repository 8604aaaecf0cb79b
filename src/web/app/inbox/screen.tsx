import { InboxIcon, TasklistIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import { plural } from '../../../domain/text.js';
import { dollars, facts, tokens } from '../../../domain/words.js';
import type { Answers } from '../../protocol.js';
import { address } from '../data/address.js';
import { useRead } from '../data/calls.js';
import { Groups, useInbox } from '../parts/groups.js';
import { Empty, Loaded, Section, useTitle } from '../parts/states.js';
import { spent } from '../parts/text.js';
import { Activity } from './activity.js';

type Inbox = Answers['inbox'];

const sum = ({ counts }: Inbox) => Object.values(counts).reduce((a, b) => a + b);

export function InboxScreen() {
  const { inbox, onMore } = useInbox();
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
            {(data) => (count ? <Groups inbox={data} onMore={onMore} /> : <NothingToDo />)}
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
