import { GitPullRequestIcon, PlayIcon, WorkflowIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { CurrentPlan, WrittenPlan } from '../../../domain/plan.js';
import { boardAddress } from '../data/address.js';
import { useAction, useRead } from '../data/calls.js';
import { Button } from '../parts/controls.js';
import { Loaded, Section } from '../parts/states.js';
import { Prose, TaskName } from '../parts/text.js';

export function Plan({ run, repo, plan: { dir, questions } }: { run: string; repo: string; plan: WrittenPlan }) {
  const query = useRead('tasks', { run });
  const { data } = query;
  return (
    <Section title="Plan" count={data?.tasks.length} beside={data && <Start run={run} repo={repo} plan={data} />}>
      <Loaded query={query} what="the plan">
        {({ tasks, fault }) => (
          <ol className="card rows planned">
            {questions.map((question) => (
              <li key={question}>
                <Prose text={question} className="question" />
              </li>
            ))}
            {fault && (
              <li role="alert">
                <Prose text={fault} className="bad" />
              </li>
            )}
            {tasks.map(({ id, title, needs, prompt }) => (
              <li key={id}>
                <strong>
                  <TaskName id={id} title={title} />
                </strong>
                {needs.length > 0 && <span className="dim"> needs {needs.join(', ')}</span>}
                <Prose text={prompt} />
              </li>
            ))}
            <li className="dim">
              The files are in <code>{dir}</code>
            </li>
          </ol>
        )}
      </Loaded>
    </Section>
  );
}

function Start({ run, repo, plan: { tasks, fault, boardId } }: { run: string; repo: string; plan: CurrentPlan }) {
  const start = useAction('runPlan', ({ board }) => void navigate(boardAddress(board)));
  const target = useRead('target', { repo });
  if (boardId) {
    return (
      <Link className="button primary" href={boardAddress(boardId)}>
        <WorkflowIcon size={14} /> Open its board
      </Link>
    );
  }
  if (fault || target.isPending) return null;
  // Pull requests cannot build on each other.
  const onePr = target.data?.deliver === 'pr' && tasks.some(({ needs }) => needs.length > 0);
  return (
    <Button
      tone="primary"
      icon={onePr ? GitPullRequestIcon : PlayIcon}
      busy={start.isPending}
      onClick={() => start.mutate({ run, onePr })}
    >
      Run as a board{onePr && ', for one pull request'}
    </Button>
  );
}
