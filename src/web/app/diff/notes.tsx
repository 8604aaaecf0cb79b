import { facts } from '../../../domain/words.js';
import { Button, Form } from '../parts/controls.js';
import { Pill } from '../parts/marks.js';
import { Prose, spelt } from '../parts/text.js';
import { type Comment, type PlacedFinding, placeOf } from './remarks.js';

export function FindingNote({ finding, withPlace }: { finding: PlacedFinding; withPlace: boolean }) {
  const { mark, label, from, text, aside, path, line } = finding;
  return (
    <div className={`remark ${mark}`} role="note" aria-label="Finding">
      <p className="remark-head">
        <Pill mark={mark}>{label}</Pill>
        {facts(from && `from ${from}`, withPlace && path && (line ? `${path}:${line}` : path))}
      </p>
      <Prose text={text} />
      {aside && <Prose className="dim" text={aside} />}
    </div>
  );
}

/** The comment that is being typed in, and where. Its field is made anew when its line moves, and takes the caret back. */
let caret: { id: string; at: number } | undefined;

export function opened(comment: Comment): Comment {
  caret = { id: comment.id, at: comment.text.length };
  return { ...comment, isOpen: true };
}

function keepCaret(field: HTMLTextAreaElement) {
  if (caret?.id === field.name) {
    field.focus();
    field.setSelectionRange(caret.at, caret.at);
    caret = undefined;
  }
  return () => {
    if (document.activeElement === field) caret = { id: field.name, at: field.selectionStart };
  };
}

/** Adds or replaces the comment with that id. Without a `next`, removes it. */
export type PutComment = (id: string, next?: Comment) => void;

export function CommentNote({ comment, onPut }: { comment: Comment; onPut: PutComment }) {
  const onChange = (next?: Comment) => onPut(comment.id, next);
  const { id, text, isOpen, isOutdated, line } = comment;
  const outdated = isOutdated && (
    <p className="remark-head">
      <Pill mark="warn">outdated</Pill> {spelt(placeOf(comment))} was <code>{spelt(line.text)}</code>
    </p>
  );
  const close = (from: HTMLElement | null, next?: Comment) => {
    from?.closest('.remarks')?.previousElementSibling?.querySelector('button')?.focus();
    onChange(next);
  };
  const keep = () =>
    close(document.activeElement as HTMLElement, text.trim() ? { ...comment, isOpen: false } : undefined);
  const remove = (
    <Button onClick={({ currentTarget }) => close(currentTarget)}>{text.trim() ? 'Remove' : 'Cancel'}</Button>
  );
  if (!isOpen) {
    return (
      <div className="remark busy" role="note" aria-label="Your comment">
        <div className="remark-head">
          <Pill mark="busy">your comment</Pill> not sent yet
          <div className="buttons beside">
            <Button onClick={() => onChange(opened(comment))}>Edit</Button>
            {remove}
          </div>
        </div>
        {outdated}
        <Prose text={text} />
      </div>
    );
  }
  return (
    <Form className="remark busy" onSend={keep}>
      {outdated}
      <textarea
        aria-label={`Your comment on line ${line.new ?? line.old}`}
        placeholder="What should change here?"
        name={id}
        ref={keepCaret}
        value={text}
        onChange={({ target }) => onChange({ ...comment, text: target.value })}
        onKeyDown={({ key }) => key === 'Escape' && keep()}
      />
      <div className="buttons">
        {remove}
        <Button type="submit" tone="primary">
          Add comment
        </Button>
      </div>
    </Form>
  );
}
