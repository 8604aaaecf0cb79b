// All that the user has written for a run's coder, the text and the comments on lines, is one draft with one send.
import { CommentDiscussionIcon, PaperAirplaneIcon, SyncIcon } from '@primer/octicons-react';
import { type ReactNode, useRef, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { plural } from '../../../domain/text.js';
import { runAddress } from '../data/address.js';
import { useAction } from '../data/calls.js';
import { useDraft } from '../data/store.js';
import { type Comment, feedbackOf } from '../diff/remarks.js';
import { Button, Confirm, Form } from './controls.js';

const SAYINGS = {
  answer: { label: 'Your answer', hint: 'Your answer', button: 'Answer' },
  retry: { label: 'Guidance for the retry', hint: 'What to do differently (optional)', button: 'Retry' },
  change: { label: 'Guidance for the retry', hint: 'Ask for a change', button: 'Retry' },
  afresh: { label: 'Guidance for a fresh start', hint: 'What to do differently (optional)', button: 'Start over' },
  steer: { label: 'Steer the coder', hint: 'Tell the coder something while it works', button: 'Steer' },
};

/** Who would get what the user writes: the coder that is running, or that of a new run. */
export interface Hearer {
  run: string;
  as: keyof typeof SAYINGS;
  /** Why nobody would, at the moment. */
  deaf?: string;
  /** A `command` coder gets a steer only if it looks for one. */
  isCommand?: boolean;
}

/** `isSteer` is whether it was begun while the run was going. */
const EMPTY = { text: '', comments: [] as Comment[], isSteer: false };

export function useFeedback({ run, as }: Pick<Hearer, 'run' | 'as'>) {
  const [{ text, comments, isSteer }, change] = useDraft(`feedback ${run}`, EMPTY);
  const written = comments.filter((comment) => comment.text.trim());
  const whole = feedbackOf(text, written);
  const write = (changed: Partial<typeof EMPTY>) => change({ isSteer: whole ? isSteer : as === 'steer', ...changed });
  /** Leaves what was written while `sent` was on its way. */
  const takeOut = (sent: typeof EMPTY) =>
    change((now) => ({
      text: now.text.startsWith(sent.text) ? now.text.slice(sent.text.length).trimStart() : now.text,
      comments: now.comments.filter(({ id, text }) => !sent.comments.some((it) => it.id === id && it.text === text)),
    }));
  return { text, comments, written, whole, isSteer, write, takeOut };
}

const STEERED = {
  agent: 'Sent. The coder reads it before its next step.',
  command: 'Sent to $GAFFER_INBOX, which this coder, a command, may never read. Later rounds and reviewers get it.',
};

function useSend({ run, as, isCommand }: Hearer) {
  const { text, comments, whole, isSteer, takeOut } = useFeedback({ run, as });
  const sent = useRef(EMPTY);
  const [isAsking, setAsking] = useState(false);
  const steer = useAction('steer', () => {
    takeOut(sent.current);
    return isCommand ? { mark: 'warn', text: STEERED.command } : { mark: 'good', text: STEERED.agent };
  });
  const retry = useAction('retry', (next) => {
    takeOut(sent.current);
    const href = runAddress(next.run);
    const isOpen = location.pathname === `/runs/${run}`;
    if (isOpen) navigate(href);
    return { mark: 'good', text: 'A new run has started.', links: isOpen ? [] : [{ href, text: 'Watch it' }] };
  });
  const busy = retry.isPending || steer.isPending;
  function sendNow() {
    sent.current = { text, comments, isSteer };
    if (as === 'steer') steer.mutate({ run, text: whole });
    else retry.mutate({ run, text: whole || undefined });
  }
  function send() {
    if (as !== 'steer' && whole && isSteer) setAsking(true);
    else sendNow();
  }
  const question = isAsking && (
    <Confirm
      title="Start a new run?"
      no="Not now"
      yes="Start a new run"
      tone="primary"
      onYes={sendNow}
      onClose={() => setAsking(false)}
    >
      You began this for a coder that was running, and the run has ended since. Only a new run can take it.
    </Confirm>
  );
  return { send, question, busy };
}

export function Say({ to, children }: { to: Hearer; children?: ReactNode }) {
  const { text, written, write } = useFeedback(to);
  const { send, question, busy } = useSend(to);
  const { label, hint, button } = SAYINGS[to.as];
  const remark = to.deaf ?? (written.length > 0 && `Your ${plural(written.length, 'comment')} will be sent with it.`);
  return (
    <Form className="say" onSend={send}>
      <textarea
        aria-label={label}
        placeholder={hint}
        rows={1}
        required={!hint.endsWith('(optional)') && written.length === 0}
        value={text}
        onChange={({ target }) => write({ text: target.value })}
      />
      <Button
        type="submit"
        tone={to.as === 'answer' ? 'primary' : undefined}
        icon={['answer', 'steer'].includes(to.as) ? PaperAirplaneIcon : SyncIcon}
        disabled={Boolean(to.deaf)}
        busy={busy}
      >
        {button}
      </Button>
      {children}
      {remark && <p className="dim">{remark}</p>}
      {question}
    </Form>
  );
}

/** The same send, in reach from anywhere in the diff. */
export function FeedbackBar({ to }: { to: Hearer }) {
  const { text, comments, written, write } = useFeedback(to);
  const { send, question, busy } = useSend(to);
  const [cleared, setCleared] = useState<Comment[]>([]);
  if (written.length + cleared.length === 0) return null;
  const clear = () => {
    setCleared(written);
    write({ comments: [] });
  };
  const undo = () => {
    write({ comments: [...cleared, ...comments] });
    setCleared([]);
  };
  const newRun = to.as === 'afresh' ? 'starts without this work, since it was discarded' : 'continues from this work';
  const goesTo = to.as === 'steer' ? 'For the coder that is running.' : `For a new run, which ${newRun}.`;
  return (
    <section className="feedback" aria-label="Feedback">
      <CommentDiscussionIcon />
      <p>
        <strong>
          {plural(written.length, 'comment')}
          {text.trim() && ` and your ${to.as === 'answer' ? 'answer' : 'text'}`}
        </strong>{' '}
        <span className="dim">{to.deaf ?? goesTo}</span>
      </p>
      <div className="buttons">
        {cleared.length > 0 && <Button onClick={undo}>Undo clear</Button>}
        <Button disabled={written.length === 0} onClick={clear}>
          Clear
        </Button>
        <Button
          tone="primary"
          icon={PaperAirplaneIcon}
          disabled={Boolean(to.deaf) || written.length === 0}
          busy={busy}
          onClick={send}
        >
          Send feedback
        </Button>
      </div>
      {question}
    </section>
  );
}
