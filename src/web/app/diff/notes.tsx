import { isActiveBlocker } from '../../../domain/findings.js';
import { facts } from '../../../domain/words.js';
import { Button, Form } from '../parts/controls.js';
import { Pill } from '../parts/marks.js';
import { Prose } from '../parts/text.js';
import type { Comment, PlacedFinding } from './remarks.js';

export function FindingNote({ finding, withPlace }: { finding: PlacedFinding; withPlace: boolean }) {
  const { severity, description, dismissed, dismissal_rationale, provenance, path, line } = finding;
  const mark = isActiveBlocker(finding) ? 'bad' : dismissed || severity === 'nit' ? 'none' : 'warn';
  const reviewers = [...new Set(provenance.map((source) => source.reviewer_name))].join(', ');
  return (
    <div className={`remark ${mark}`} role="note" aria-label="Finding">
      <p className="remark-head">
        <Pill mark={mark}>{dismissed ? `${severity}, dismissed` : severity}</Pill>
        {facts(reviewers && `from ${reviewers}`, withPlace && path && (line ? `${path}:${line}` : path))}
      </p>
      <Prose text={description} />
      {dismissed && dismissal_rationale && <Prose className="dim" text={dismissal_rationale} />}
    </div>
  );
}

/** `onChange` gets nothing when the comment is removed. */
export function CommentNote({ comment, onChange }: { comment: Comment; onChange(next?: Comment): void }) {
  const { text, isOpen, line } = comment;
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
            <Button onClick={() => onChange({ ...comment, isOpen: true })}>Edit</Button>
            {remove}
          </div>
        </div>
        <Prose text={text} />
      </div>
    );
  }
  return (
    <Form className="remark busy" onSend={keep}>
      <textarea
        aria-label={`Your comment on line ${line.new ?? line.old}`}
        placeholder="What should change here?"
        // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
        autoFocus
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
