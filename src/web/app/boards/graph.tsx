import { useMemo } from 'react';
import { Link } from 'wouter';
import { clip } from '../../../domain/text.js';
import { runAddress } from '../data/address.js';
import { Sign } from '../parts/marks.js';
import { draw, NODE } from './layout.js';
import type { ShownTask } from './shown.js';

export function Graph({ tasks }: { tasks: ShownTask[] }) {
  // The layout is the costly part, and does not depend on how the tasks stand.
  const shape = JSON.stringify(tasks.map(({ id, needs }) => ({ id, needs })));
  const { width, height, places, edges } = useMemo(() => draw(JSON.parse(shape)), [shape]);
  const met = new Set(tasks.filter(({ state }) => state === 'ready' || state === 'landed').map(({ id }) => id));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
    <figure className="card graph" aria-label="Dependency graph" tabIndex={0}>
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5">
            <path d="M0 0L8 4L0 8z" />
          </marker>
          {edges.map(({ from, to, path }) => (
            <path key={`${from}\n${to}`} d={path} className={met.has(from) ? 'met' : 'unmet'} markerEnd="url(#arrow)" />
          ))}
        </svg>
        <ul>
          {tasks.map((task) => (
            <li key={task.id} style={{ ...NODE, left: places.get(task.id)?.x, top: places.get(task.id)?.y }}>
              <TaskNode task={task} />
            </li>
          ))}
        </ul>
      </div>
    </figure>
  );
}

function TaskNode({ task }: { task: ShownTask }) {
  const {
    id,
    title,
    name,
    mark,
    needs,
    causes: [cause],
    message,
    waiting,
  } = task;
  const runId = task.runId ?? cause?.runId;
  const shared = { className: `node ${mark}`, title: [title, waiting?.message ?? message].join('\n').trim() };
  const content = (
    <>
      <span className="node-head">
        <span className="task-id">{id}</span>{' '}
        <span className="node-status">
          <Sign mark={mark} size={12} /> {cause ? `Blocked by ${clip(cause.id, 10)}` : name}
        </span>
      </span>{' '}
      <span className="node-title">{title}</span>
      {needs.length > 0 && <span className="unseen">Needs {needs.join(', ')}</span>}
    </>
  );
  return runId ? (
    <Link data-stop href={runAddress(runId)} {...shared}>
      {content}
    </Link>
  ) : (
    <div {...shared}>{content}</div>
  );
}
