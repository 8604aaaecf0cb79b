// What a person can do to work, the same on every screen.
import { CheckIcon, GitMergeIcon, PlayIcon, SquareFillIcon, TrashIcon } from '@primer/octicons-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { InboxItem } from '../../../domain/inbox.js';
import type { MergeResult } from '../../../domain/merge.js';
import { short, some } from '../../../domain/text.js';
import { runAddress } from '../data/address.js';
import { useAction, useRead } from '../data/calls.js';
import { Button, Confirm, Form } from './controls.js';
import { Sign } from './marks.js';
import type { Notice } from './notices.js';

/** Asks first, since it cannot be taken back. `of` is a run, or the tasks that a board could not start. */
export function Discard({ of }: { of: { run: string } | { board: string } }) {
  const discard = useAction('run' in of ? 'discard' : 'discardUnstarted', () => ({ mark: 'good', text: 'Discarded.' }));
  const [isAsking, setAsking] = useState(false);
  const title = 'run' in of ? 'Discard this work?' : 'Discard the tasks that never started?';
  return (
    <>
      <Button icon={TrashIcon} busy={discard.isPending} onClick={() => setAsking(true)}>
        Discard
      </Button>
      {isAsking && (
        <Confirm
          title={title}
          no="Keep it"
          yes="Discard"
          tone="danger"
          onYes={() => discard.mutate(of)}
          onClose={() => setAsking(false)}
        >
          It leaves the inbox for good, and a retry would start from scratch.
        </Confirm>
      )}
    </>
  );
}

/** Not while the board runs, which may yet fail to start more. */
export function DiscardUnstarted({ board }: { board: string }) {
  return useRead('board', { board }).data?.board.phase === 'ended' ? <Discard of={{ board }} /> : null;
}

/** Goes to the run that the action starts, unless the user has left. The button may be gone by then. */
export function useNextRun(action: 'accept' | 'choose' | 'takeExam') {
  const [path, navigate] = useLocation();
  return useAction(action, ({ run }) => void (location.pathname === path && navigate(runAddress(run))));
}

/** Only on the run's own screen, where what would be vouched for can be read. */
export function Accept({ run }: { run: string }) {
  const accept = useNextRun('accept');
  return (
    <Button icon={CheckIcon} busy={accept.isPending} onClick={() => accept.mutate({ run })}>
      Accept as it is
    </Button>
  );
}

export function Stop({ run }: { run: string }) {
  const stop = useAction('stop');
  return (
    <Button tone="danger" icon={SquareFillIcon} busy={stop.isPending} onClick={() => stop.mutate({ run })}>
      Stop
    </Button>
  );
}

function merged({ merged, left }: MergeResult): Notice {
  const landed = merged.length > 0 ? [`Merged ${some(merged)}.`] : [];
  const others = left.map(({ taskId, message }) => `${taskId} was not merged. ${message}`);
  const links = left.flatMap(({ taskId, log }) =>
    log ? { href: runAddress(log.runId, log.name), text: `The log of the check that ${taskId} failed` } : [],
  );
  return { mark: left.length > 0 ? 'bad' : 'good', text: [...landed, ...others].join('\n'), links };
}

/** By the id of a run whose work is being merged, the run that is doing that. */
export function useMerges(): Map<string | null, string> {
  const running = useRead('activity', {}).data?.running ?? [];
  return new Map(running.flatMap(({ id, lands = [] }) => lands.map((run) => [run, id] as const)));
}

/** Sends the commits that are on the screen, so that no other work can be merged in their place. */
export function Merge({ work, children }: { work: Pick<InboxItem, 'runId' | 'commit'>[]; children?: ReactNode }) {
  const merge = useAction('merge', merged);
  const merges = useMerges();
  const runs = work.flatMap(({ runId, commit }) => (runId && commit ? [{ run: runId, commit }] : []));
  const going = runs.every(({ run }) => merges.has(run)) && merges.get(runs[0]?.run ?? '');
  const [first] = runs;
  if (!first) return null;
  if (going) {
    return (
      <Link className="button" href={runAddress(going)}>
        <Sign mark="busy" size={14} /> Being merged
      </Link>
    );
  }
  return (
    <Button tone="merge" icon={GitMergeIcon} busy={merge.isPending} onClick={() => merge.mutate({ runs })}>
      {children ?? (
        <span>
          Merge <code>{short(first.commit)}</code>
        </span>
      )}
    </Button>
  );
}

/** Asks for a new total budget where the board has spent its own. What is retried is in the client's notices. */
export function RetryBoard({ board }: { board: string }) {
  const retryBoard = useAction('retryBoard');
  const [budget, setBudget] = useState('');
  const { phase, totalBudget, usage } = useRead('board', { board }).data?.board ?? {};
  if (phase === 'stopping') return null;
  const cost = usage?.costUsd ?? 0;
  const isSpent = Boolean(totalBudget && cost > totalBudget - 0.01);
  return (
    <Form
      className="buttons"
      onSend={() => retryBoard.mutate({ board, totalBudget: isSpent ? Number(budget) : undefined })}
    >
      {isSpent && (
        <label className="budget">
          New total budget, in dollars
          <input
            type="number"
            required
            min={cost}
            step="any"
            value={budget}
            onChange={({ target }) => setBudget(target.value)}
          />
        </label>
      )}
      <Button type="submit" icon={PlayIcon} busy={retryBoard.isPending}>
        Retry board
      </Button>
    </Form>
  );
}

/** Which control does what the client's `next` command would. */
export function stepOf(next: string | string[] = []): 'merge' | 'retryBoard' | 'plan' | undefined {
  const [, verb, subject] = typeof next === 'string' ? next.split(' ') : next;
  if (verb === 'retry' && subject?.startsWith('board-')) return 'retryBoard';
  return verb === 'merge' ? 'merge' : verb === 'board' ? 'plan' : undefined;
}
