import { PlayIcon, SquareFillIcon } from '@primer/octicons-react';
import { Link, useSearchParams } from 'wouter';
import { type Board, type BoardTask, everyTask, tally } from '../../../domain/board.js';
import { succeeded } from '../../../domain/outcome.js';
import { plural } from '../../../domain/text.js';
import type { Answers } from '../../protocol.js';
import { boardAddress } from '../data/address.js';
import { useAction, useRead } from '../data/calls.js';
import { Button, Outward } from '../parts/controls.js';
import { Pill, Sign } from '../parts/marks.js';
import { lastPart } from '../parts/names.js';
import { Merge } from '../parts/run-actions.js';
import { Loaded, Section, useTitle } from '../parts/states.js';
import { Repo, spent } from '../parts/text.js';
import { Took } from '../parts/time.js';
import { Graph } from './graph.js';
import { Progress, sharesOf } from './progress.js';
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

function BoardView({ board, temporalUrl }: Answers['board']) {
  const { id, name, repo, base, phase, whole, usage, startedAt, endedAt, stopped, warnings } = board;
  const tasks = everyTask(board);
  const [search] = useSearchParams();
  const canDraw = tasks.length <= GRAPH.atMost;
  const wanted = search.get('view') ?? (tasks.length <= GRAPH.byDefault ? 'graph' : 'table');
  const view = canDraw && wanted === 'graph' ? 'graph' : 'table';
  const isDown = useRead('service', {}).data?.isMissed;
  const counts = tally(tasks);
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
            {spent(usage) && <span>{spent(usage)}</span>}
            <code>{id}</code>
          </p>
        </div>
        <div className="buttons">
          <Outward href={whole?.pullRequest?.url}>Pull request #{whole?.pullRequest?.number}</Outward>
          <Outward href={temporalUrl}>Temporal UI</Outward>
          <Actions board={board} />
        </div>
      </div>
      <section className="card tally" aria-label="Progress">
        <Progress tally={counts} />
        <ul>
          {sharesOf(counts).map(({ status, count, name, mark }) => (
            <li key={status}>
              <Sign mark={mark} size={14} /> <strong>{count}</strong> {name.toLowerCase()}
            </li>
          ))}
        </ul>
        {warnings.map(({ message }) => (
          <p key={message} className="signed">
            <Sign mark="warn" size={14} /> {message}
          </p>
        ))}
      </section>
      <Section title="Tasks" count={tasks.length} beside={views}>
        {view === 'graph' ? <Graph tasks={tasks} /> : <Table tasks={tasks} />}
      </Section>
    </>
  );
}

const isStuck = ({ status, stale }: BoardTask) =>
  stale || !(succeeded(status) || ['running', 'pending'].includes(status));

function Actions({ board }: { board: Board }) {
  const { id, phase } = board;
  const ready = useRead('inbox', { board: id }).data?.items.filter(({ kind }) => kind === 'ready') ?? [];
  const stop = useAction('stopBoard');
  const carryOn = useAction('carryOn');
  return (
    <>
      {phase !== 'ended' && (
        <Button tone="danger" icon={SquareFillIcon} busy={stop.isPending} onClick={() => stop.mutate({ board: id })}>
          Stop
        </Button>
      )}
      {phase !== 'stopping' && everyTask(board).some(isStuck) && (
        <Button icon={PlayIcon} busy={carryOn.isPending} onClick={() => carryOn.mutate({ board: id })}>
          Carry on
        </Button>
      )}
      <Merge work={ready}>Merge {plural(ready.length, 'ready task')}</Merge>
    </>
  );
}
