import { useDeferredValue, useState } from 'react';
import { useInView } from 'react-intersection-observer';
import { Link } from 'wouter';
import { clip, some } from '../../../domain/text.js';
import { runAddress } from '../data/address.js';
import { Button } from '../parts/controls.js';
import { Sign } from '../parts/marks.js';
import { spent } from '../parts/text.js';
import { Took } from '../parts/time.js';
import type { ShownTask } from './shown.js';

const ROWS_AT_A_TIME = 250;
const CAUSES_SHOWN = 5;

export function Table({ tasks }: { tasks: ShownTask[] }) {
  const [filter, setFilter] = useState('');
  const [most, setMost] = useState(ROWS_AT_A_TIME);
  const showMore = () => setMost(most + ROWS_AT_A_TIME);
  const end = useInView({ rootMargin: '1500px', onChange: (inView) => inView && showMore() });
  const sought = useDeferredValue(filter).trim().toLowerCase();
  const found = tasks.filter((task) =>
    [task.id, task.title, task.state, task.name].join(' ').toLowerCase().includes(sought),
  );
  return (
    <div className="card">
      <div className="toolbar">
        <input
          type="search"
          aria-label="Filter the tasks"
          placeholder="Filter by id, title or state"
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
            <th className="status">State</th>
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

function Row({ task }: { task: ShownTask }) {
  const { id, title, state, causes, needs, runId, message, waiting, startedAt, endedAt, usage } = task;
  const name = (
    <>
      <span className="task-id">{id}</span> {title}
    </>
  );
  const why =
    waiting?.message ?? (['ready', 'landed', 'discarded'].includes(state) || causes.length > 0 ? '' : message);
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
        {causes.length > 0 && (
          <p className="facts">
            Blocked by
            {causes.slice(0, CAUSES_SHOWN).map((cause) =>
              cause.runId ? (
                <Link key={cause.id} href={runAddress(cause.runId)}>
                  {cause.id}
                </Link>
              ) : (
                <span key={cause.id}>{cause.id}</span>
              ),
            )}
            {causes.length > CAUSES_SHOWN && <span>and {causes.length - CAUSES_SHOWN} more</span>}
          </p>
        )}
      </td>
      <td>
        <span className="signed">
          <Sign mark={task.mark} size={14} /> {task.name}
        </span>
      </td>
      <td className="dim wide-only">{some(needs, 3)}</td>
      <td className="figure wide-only">{startedAt && <Took from={startedAt} to={endedAt} />}</td>
      <td className="figure wide-only">{spent(usage)}</td>
    </tr>
  );
}
