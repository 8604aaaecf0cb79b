import { PlayIcon } from '@primer/octicons-react';
import { navigate } from 'wouter/use-browser-location';
import type { WrittenPlan } from '../../../domain/plan.js';
import { boardAddress } from '../data/address.js';
import { useAction } from '../data/calls.js';
import { Button } from '../parts/controls.js';
import { Section } from '../parts/states.js';
import { Prose } from '../parts/text.js';

export function Plan({ run, plan: { dir, tasks, questions } }: { run: string; plan: WrittenPlan }) {
  const start = useAction('runPlan', ({ board }) => void navigate(boardAddress(board)));
  const button = dir && (
    <Button tone="primary" icon={PlayIcon} busy={start.isPending} onClick={() => start.mutate({ run })}>
      Run as a board
    </Button>
  );
  return (
    <Section title="Plan" count={tasks.length} beside={button}>
      <ol className="card rows planned">
        {questions.map((question) => (
          <li key={question}>
            <Prose text={question} className="question" />
          </li>
        ))}
        {tasks.map(({ id, title, needs }) => (
          <li key={id}>
            <span className="task-id">{id}</span> {title}
            {needs.length > 0 && <span className="dim"> needs {needs.join(', ')}</span>}
          </li>
        ))}
        {dir && (
          <li className="dim">
            To edit them first, the files are in <code>{dir}</code>
          </li>
        )}
      </ol>
    </Section>
  );
}
