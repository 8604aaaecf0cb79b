import { CommentIcon, GitPullRequestIcon, HistoryIcon, WorkflowIcon, XCircleIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import type { InboxItem } from '../../../domain/inbox.js';
import { plural } from '../../../domain/text.js';
import { boardAddress, runAddress } from '../data/address.js';
import { CoderSays, ProofLine } from '../parts/evidence.js';
import { Say } from '../parts/feedback.js';
import { Lines } from '../parts/marks.js';
import { Discard, Merge } from '../parts/run-actions.js';
import { Prose, Repo, spent, TaskName } from '../parts/text.js';
import { Ago } from '../parts/time.js';

const LOOKS = {
  question: { Icon: CommentIcon, mark: 'warn' },
  failed: { Icon: XCircleIcon, mark: 'bad' },
  stale: { Icon: HistoryIcon, mark: 'warn' },
  ready: { Icon: GitPullRequestIcon, mark: 'good' },
};

export function Item({ item }: { item: InboxItem }) {
  const { kind, runId, boardId, taskId, title, repo, diff, usage, at, message, proof, summary } = item;
  const { Icon, mark } = LOOKS[kind];
  const isReady = kind === 'ready';
  return (
    <li className="item">
      <span className={`badge ${mark}`}>
        <Icon />
      </span>
      <article aria-label={`${taskId}: ${title}`}>
        <header>
          <div>
            <h3>
              <Link data-stop href={runId ? runAddress(runId) : boardAddress(boardId ?? '')}>
                <TaskName id={taskId} title={title} />
              </Link>
            </h3>
            <p className="facts">
              <Repo path={repo} />
              {boardId && (
                <Link href={boardAddress(boardId)}>
                  <WorkflowIcon size={14} /> Board
                </Link>
              )}
              {diff && (
                <span>
                  {plural(diff.files, 'file')} <Lines {...diff} />
                </span>
              )}
              {spent(usage) && <span>{spent(usage)}</span>}
              <Ago at={at} />
            </p>
          </div>
          {isReady && runId && (
            <div className="buttons">
              <Discard of={{ run: runId }} />
              <Merge work={[item]} />
            </div>
          )}
        </header>
        {!(isReady && proof) && <Prose text={message} className={kind === 'question' ? 'question' : ''} />}
        {proof && <ProofLine proof={proof} />}
        {summary && kind !== 'question' && <CoderSays summary={summary} />}
        {!isReady && runId && (
          <Say to={{ run: runId, as: kind === 'question' ? 'answer' : 'retry' }}>
            <Discard of={{ run: runId }} />
          </Say>
        )}
      </article>
    </li>
  );
}
