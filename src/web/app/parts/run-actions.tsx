// What a person can do to a run, the same in the inbox and on the run's own screen.
import { GitMergeIcon, PaperAirplaneIcon, SquareFillIcon, SyncIcon, TrashIcon } from '@primer/octicons-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { InboxItem } from '../../../domain/inbox.js';
import type { MergeResult } from '../../../domain/merge.js';
import { short, some } from '../../../domain/text.js';
import { runAddress } from '../data/address.js';
import { useAction } from '../data/calls.js';
import { useDraft } from '../data/store.js';
import { Button, Dialog, Form } from './controls.js';
import type { Notice } from './notices.js';

/** Whoever is looking at the old run is taken to the new one. */
export function retried(old: string, run: string): Notice {
  const isOpen = location.pathname === `/runs/${old}`;
  if (isOpen) navigate(runAddress(run));
  const link = isOpen ? undefined : { href: runAddress(run), text: 'Watch it' };
  return { mark: 'good', text: 'A new run goes on from that work.', link };
}

export const steered = (): Notice => ({ mark: 'good', text: 'The coder has been told.' });

const SAYINGS = {
  answer: { label: 'Your answer', hint: 'Your answer', button: 'Answer' },
  retry: { label: 'Guidance for the retry', hint: 'What to do differently (optional)', button: 'Retry' },
  change: { label: 'Guidance for the retry', hint: 'Ask for a change', button: 'Retry' },
  steer: { label: 'Steer the coder', hint: 'Tell the coder something while it works', button: 'Steer' },
};

/** A few words for the coder: to the one that is running, or to that of a new run. */
export function Say({ run, as, children }: { run: string; as: keyof typeof SAYINGS; children?: ReactNode }) {
  const [text, setText] = useDraft(`say ${run}`, '');
  const sent = (notice: Notice) => {
    setText('');
    return notice;
  };
  const retry = useAction('retry', (next) => sent(retried(run, next.run)));
  const steer = useAction('steer', () => sent(steered()));
  const { label, hint, button } = SAYINGS[as];
  const send = () =>
    as === 'steer' ? steer.mutate({ run, text }) : retry.mutate({ run, text: text.trim() || undefined });
  return (
    <Form className="say" onSend={send}>
      <textarea
        aria-label={label}
        placeholder={hint}
        rows={1}
        required={as !== 'retry'}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Button
        type="submit"
        tone={as === 'answer' ? 'primary' : undefined}
        icon={button === 'Retry' ? SyncIcon : PaperAirplaneIcon}
        busy={retry.isPending || steer.isPending}
      >
        {button}
      </Button>
      {children}
    </Form>
  );
}

/** Asks first, since a settlement cannot be taken back. */
export function Discard({ run }: { run: string }) {
  const discard = useAction('discard', () => ({ mark: 'good', text: 'Discarded. Its branch is kept.' }));
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button icon={TrashIcon} busy={discard.isPending} onClick={() => setAsking(true)}>
        Discard
      </Button>
      {isAsking && (
        <Dialog title="Discard this work?" onClose={() => setAsking(false)}>
          <p className="dim">It leaves the inbox for good, and a retry would start afresh. Its branch is kept.</p>
          <div className="buttons">
            <Button data-closes>Keep it</Button>
            <Button data-closes tone="danger" icon={TrashIcon} onClick={() => discard.mutate({ run })}>
              Discard
            </Button>
          </div>
        </Dialog>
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
