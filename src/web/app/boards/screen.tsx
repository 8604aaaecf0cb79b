import { SquareFillIcon } from '@primer/octicons-react';
import { Link, useSearchParams } from 'wouter';
import type { Board } from '../../../domain/board.js';
import { plural } from '../../../domain/text.js';
import type { Answers } from '../../protocol.js';
import { boardAddress } from '../data/address.js';
import { useAction, useRead } from '../data/calls.js';
import { Button, Outward } from '../parts/controls.js';
import { Groups, useInbox } from '../parts/groups.js';
import { Pill, Sign } from '../parts/marks.js';
import { lastPart } from '../parts/names.js';
import { Merge, RetryBoard, stepOf } from '../parts/run-actions.js';
import { Loaded, Section, useTitle } from '../parts/states.js';
import { Repo, spent } from '../parts/text.js';
import { Took } from '../parts/time.js';
import { Graph } from './graph.js';
import { Progress, sharesOf } from './progress.js';
import { type ShownTask, useShownTasks } from './shown.js';
import { Table } from './table.js';

/** Beyond the first number of tasks the table comes first, and beyond the second a graph says nothing. */
const GRAPH = { byDefault: 50, atMost: 200 };

export function BoardScreen({ id }: { id: string }) {
  const query = useRead('board', { board: id });
  useTitle(query.data ? `Board ${lastPart(query.data.board.name)}` : 'Board');
  return (
    <Loaded query={query} what="the board">
      {(data) => <BoardView {...data} />}
    </Loaded>
  );
}

function BoardView({ board, tally, temporalUrl }: Answers['board']) {
  const { id, name, repo, base, phase, whole, usage, totalBudget, startedAt, endedAt, stopped, warnings } = board;
  const tasks = useShownTasks(board);
  const { inbox, onMore } = useInbox(id);
  const stop = useAction('stopBoard');
  const [search] = useSearchParams();
  const canDraw = tasks.length <= GRAPH.atMost;
  const wanted = search.get('view') ?? (tasks.length <= GRAPH.byDefault ? 'graph' : 'table');
  const view = canDraw && wanted === 'graph' ? 'graph' : 'table';
  const isDown = useRead('service', {}).data?.isMissed;
  const views = canDraw && (
    <nav className="switch" aria-label="View">
      {['Graph', 'Table'].map((each) => (
        <Link
          key={each}
          href={boardAddress(id, each.toLowerCase())}
          aria-current={each.toLowerCase() === view ? 'page' : undefined}
        >
          {each}
        </Link>
      ))}
    </nav>
  );
  return (
    <>
      <div className="heading">
        <div>
          <h1 title={name}>
            {name !== 'Board' && <span className="task-id">Board</span>} {lastPart(name)}
          </h1>
          <p className="facts">
            <Pill mark={phase === 'ended' ? 'none' : 'busy'}>
              {
                {
                  running: isDown ? 'Waiting for the service' : 'Running',
                  stopping: 'Stopping',
                  ended: stopped ? 'Stopped' : 'Ended',
                }[phase]
              }
            </Pill>
            <Repo path={repo} />
            <span>from {base.ref}</span>
            <Took from={startedAt} to={endedAt} />
            {spent(usage) && (
              <span>
                {spent(usage)}
                {totalBudget !== null && ` of $${totalBudget}`}
              </span>
            )}
            <code>{id}</code>
          </p>
        </div>
        <div className="buttons">
          <Outward href={whole?.pullRequest?.url}>Pull request #{whole?.pullRequest?.number}</Outward>
          <Outward href={temporalUrl}>Temporal UI</Outward>
          {phase !== 'ended' && (
            <Button
              tone="danger"
              icon={SquareFillIcon}
              busy={stop.isPending}
              onClick={() => stop.mutate({ board: id })}
            >
              Stop
            </Button>
          )}
        </div>
      </div>
      <section className="card tally" aria-label="Progress">
        <Progress tally={tally} />
        <ul>
          {sharesOf(tally).map(({ state, count, name, mark }) => (
            <li key={state}>
              <Sign mark={mark} size={14} /> <strong>{count}</strong> {name}
            </li>
          ))}
        </ul>
        {warnings.map(({ message }) => (
          <p key={message} className="signed">
            <Sign mark="warn" size={14} /> {message}
          </p>
        ))}
        <Actions board={board} tasks={tasks} />
      </section>
      <div className="stack">
        <Section title="Tasks" count={tasks.length} beside={views}>
          {view === 'graph' ? <Graph tasks={tasks} /> : <Table tasks={tasks} />}
        </Section>
        {inbox.data && <Groups inbox={inbox.data} onMore={onMore} />}
      </div>
    </>
  );
}

/** Far from Stop, for which a click may still be on its way. */
function Actions({ board: { id, phase }, tasks }: { board: Board; tasks: ShownTask[] }) {
  const ready = tasks.filter(({ next }) => stepOf(next) === 'merge');
  const isSound = ({ state }: Pick<ShownTask, 'state'>) => state === 'ready' || state === 'landed';
  const canGoOn = ({ state, causes }: ShownTask) =>
    state === 'failed' ||
    state === 'stale' ||
    (state === 'waiting' && phase === 'ended') ||
    (state === 'blocked' && causes.every(isSound));
  return (
    <div className="buttons">
      {tasks.some(canGoOn) && <RetryBoard board={id} />}
      <Merge work={ready}>Merge {plural(ready.length, 'ready task')}</Merge>
    </div>
  );
}
