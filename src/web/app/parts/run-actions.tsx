// What a person can do to a run, the same in the inbox and on the run's own screen.
import { GitMergeIcon, SquareFillIcon, TrashIcon } from '@primer/octicons-react';
import { type ReactNode, useState } from 'react';
import type { InboxItem } from '../../../domain/inbox.js';
import type { MergeResult } from '../../../domain/merge.js';
import { short, some } from '../../../domain/text.js';
import { useAction } from '../data/calls.js';
import { Button, Confirm } from './controls.js';
import type { Notice } from './notices.js';

/** Asks first, since it cannot be taken back. `of` is a run, or a board with all its work that has not landed. */
export function Discard({ of }: { of: { run: string } | { board: string } }) {
  const discard = useAction('run' in of ? 'discard' : 'discardBoard', () => ({ mark: 'good', text: 'Discarded.' }));
  const [isAsking, setAsking] = useState(false);
  const title = 'run' in of ? 'Discard this work?' : "Discard all of this board's work that has not landed?";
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
          It leaves the inbox for good, and a retry would start afresh.
        </Confirm>
      )}
    </>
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
  return { mark: left.length > 0 ? 'bad' : 'good', text: [...landed, ...others].join('\n') };
}

/** Sends the commits that are on the screen, so that no other work can be merged in their place. */
export function Merge({ work, children }: { work: Pick<InboxItem, 'runId' | 'commit'>[]; children?: ReactNode }) {
  const merge = useAction('merge', merged);
  const runs = work.flatMap(({ runId, commit }) => (runId && commit ? [{ run: runId, commit }] : []));
  const [first] = runs;
  if (!first) return null;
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
