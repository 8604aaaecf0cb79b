import { memo, useDeferredValue, useState } from 'react';
import { useInView } from 'react-intersection-observer';
import { Link } from 'wouter';
import type { BoardTask } from '../../../domain/board.js';
import { succeeded } from '../../../domain/outcome.js';
import { clip, some } from '../../../domain/text.js';
import { runAddress } from '../data/address.js';
import { Button } from '../parts/controls.js';
import { Sign, STATUS } from '../parts/marks.js';
import { spent } from '../parts/text.js';
import { Took } from '../parts/time.js';
import { standingOf } from './standing.js';

const ROWS_AT_A_TIME = 250;

export function Table({ tasks }: { tasks: BoardTask[] }) {
  const [filter, setFilter] = useState('');
  const [most, setMost] = useState(ROWS_AT_A_TIME);
  const showMore = () => setMost(most + ROWS_AT_A_TIME);
  const end = useInView({ rootMargin: '1500px', onChange: (inView) => inView && showMore() });
  const sought = useDeferredValue(filter).trim().toLowerCase();
  const found = tasks.filter((task) =>
    [task.id, task.title, STATUS[task.status].name, standingOf(task)].join(' ').toLowerCase().includes(sought),
  );
  return (
    <div className="card">
      <div className="toolbar">
        <input
          type="search"
          aria-label="Filter the tasks"
          placeholder="Filter by id, title or status"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <span className="dim" role="status">
          {sought && `${found.length} of ${tasks.length}`}
        </span>
      </div>
      <table className="tasks" aria-label="Tasks">
        <thead>
          <tr>
            <th>Task</th>
            <th className="status">Status</th>
            <th className="needs wide-only">Needs</th>
            <th className="figure wide-only">Time</th>
            <th className="figure wide-only">Cost</th>
          </tr>
        </thead>
        <tbody>
          {found.slice(0, most).map((task) => (
            <Row key={task.id} task={task} />
          ))}
        </tbody>
      </table>
      {found.length === 0 && <p className="none-yet">No task matches.</p>}
      {found.length > most && (
        <div key={most} className="more" ref={end.ref}>
          <Button onClick={showMore}>Show more</Button>
        </div>
      )}
    </div>
  );
}

const Row = memo(function Row({ task }: { task: BoardTask }) {
  const { id, title, status, needs, runId, message, waiting, startedAt, endedAt, usage } = task;
  const name = (
    <>
      <span className="task-id">{id}</span> {title}
    </>
  );
  const why = waiting?.message ?? (succeeded(status) ? '' : message);
  return (
    <tr>
      <td>
        {runId ? (
          <Link data-stop href={runAddress(runId)}>
            {name}
          </Link>
        ) : (
          name
        )}
        {why && <p className="dim">{clip(why, 200)}</p>}
      </td>
      <td>
        <span className="signed">
          <Sign mark={STATUS[status].mark} size={14} /> {standingOf(task)}
        </span>
      </td>
      <td className="dim wide-only">{some(needs, 3)}</td>
      <td className="figure wide-only">{startedAt && <Took from={startedAt} to={endedAt} />}</td>
      <td className="figure wide-only">{spent(usage)}</td>
    </tr>
  );
});
