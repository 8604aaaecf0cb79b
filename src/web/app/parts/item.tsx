import { CommentIcon, GitPullRequestIcon, HistoryIcon, WorkflowIcon, XCircleIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import { clip, plural, some } from '../../../domain/text.js';
import type { InboxRow } from '../../protocol.js';
import { boardAddress, runAddress } from '../data/address.js';
import { Caution, CoderSays, LogLink, ProofLine } from './evidence.js';
import { Say } from './feedback.js';
import { Lines, Pill } from './marks.js';
import { Discard, DiscardUnstarted, Merge, RetryBoard, stepOf } from './run-actions.js';
import { Prose, Repo, spent, TaskName } from './text.js';
import { Ago } from './time.js';

const GAPS_LENGTH = 300;

const LOOKS = {
  question: { Icon: CommentIcon, mark: 'warn' },
  failed: { Icon: XCircleIcon, mark: 'bad' },
  stale: { Icon: HistoryIcon, mark: 'warn' },
  ready: { Icon: GitPullRequestIcon, mark: 'good' },
};

export function Item({ item }: { item: InboxRow }) {
  const {
    kind,
    runId,
    boardId,
    taskId,
    title,
    repo,
    host,
    diff,
    usage,
    at,
    message,
    proof,
    summary,
    blocks,
    log,
    unstarted = [],
  } = item;
  const { Icon, mark } = LOOKS[kind];
  const isReady = kind === 'ready';
  const step = stepOf(item.next);
  const href = runId ? runAddress(runId) : boardAddress(boardId ?? '');
  const isMany = unstarted.length > 1;
  const discard = runId && !host && <Discard of={{ run: runId }} />;
  return (
    <li className="item">
      <span className={`badge ${mark}`}>
        <Icon />
      </span>
      <article aria-label={isMany ? `${unstarted.length} tasks that never started` : `${taskId}: ${title}`}>
        <header>
          <div>
            <h3>
              <Link data-stop href={href}>
                {isMany ? (
                  `${unstarted.length} tasks never started: ${some(unstarted, 3)}`
                ) : (
                  <TaskName id={taskId} title={title} />
                )}
              </Link>
            </h3>
            <p className="facts">
              {item.verified && <Pill mark="good">verified</Pill>}
              <Repo path={repo} />
              {host && <span>as it ended on {host}</span>}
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
          {runId && (isReady || step) && (
            <div className="buttons">
              {discard}
              {step === 'merge' && <Merge work={[item]} />}
              {step === 'retryBoard' && boardId && <RetryBoard board={boardId} />}
              {step === 'plan' && (
                <Link className="button primary" href={href}>
                  Read the plan
                </Link>
              )}
            </div>
          )}
        </header>
        {!(isReady && proof && step) && <Prose text={message} className={kind === 'question' ? 'question' : ''} />}
        {log && <LogLink {...log}>The log of the check that failed</LogLink>}
        {blocks.length > 0 && (
          <p className="dim">
            It blocks {plural(blocks.length, 'task')}: {some(blocks)}.
          </p>
        )}
        {proof && <ProofLine proof={proof} />}
        {item.gaps && <Caution text={clip(item.gaps.join(' '), GAPS_LENGTH)} />}
        {summary && kind !== 'question' && <CoderSays summary={summary} />}
        {!runId && boardId && (
          <div className="buttons">
            <RetryBoard board={boardId} />
            <DiscardUnstarted board={boardId} />
          </div>
        )}
        {runId && !isReady && !step && (
          <Say to={{ run: runId, as: kind === 'question' ? 'answer' : 'retry' }}>{discard}</Say>
        )}
      </article>
    </li>
  );
}
