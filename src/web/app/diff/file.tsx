import { Fragment, type KeyboardEvent, type MouseEvent, memo, type ReactNode, useMemo } from 'react';
import { useInView } from 'react-intersection-observer';
import { plural } from '../../../domain/text.js';
import { Fold } from '../parts/fold.js';
import { Lines, Pill } from '../parts/marks.js';
import { spelt } from '../parts/text.js';
import type { ChangedFile, Line } from './files.js';
import { CommentNote, FindingNote, opened, type PutComment } from './notes.js';
import { anchorAt, type Comment, isOn, type PlacedFinding } from './remarks.js';
import { type Token, tokensOf } from './syntax.js';

/** A jump in a large diff draws a few blocks in one go, and the page is frozen meanwhile. */
const BLOCK_LINES = 60;
/** As in diff.css. */
const LINE_PX = 20;

interface Props {
  id: string;
  file: ChangedFile;
  isLazy: boolean;
  findings: PlacedFinding[];
  comments: Comment[];
  onPut: PutComment;
  canComment: boolean;
}

export function FileDiff({ id, file, isLazy, findings, comments, onPut, canComment }: Props) {
  const { path, lines, notes } = file;
  const blocks = useMemo(() => (isLazy ? blocksOf(lines) : [{ start: 0, lines }]), [lines, isLazy]);

  /** What stands under each line. A finding whose line is not in the diff stands under none, at the top. */
  const remarks = new Map<Line | undefined, ReactNode[]>();
  const place = (line: Line | undefined, node: ReactNode) => remarks.set(line, [...(remarks.get(line) ?? []), node]);
  for (const finding of findings) {
    const line = finding.line ? lines.find((it) => it.new === finding.line) : undefined;
    place(line, <FindingNote key={finding.id} finding={finding} withPlace={!line} />);
  }
  for (const comment of comments) {
    const line = lines.find((it) => isOn(comment, it));
    if (line) place(line, <CommentNote key={comment.id} comment={comment} onPut={onPut} />);
  }

  // One handler for all the lines, so that a line is drawn once and never again.
  const onClick = ({ target }: MouseEvent) => {
    const at = Number((target as HTMLElement).closest<HTMLElement>('[data-line]')?.dataset.line);
    const line = lines[at];
    if (!line) return;
    const fresh = { id: crypto.randomUUID(), path, ...anchorAt(lines, at), text: '', isOpen: true };
    const comment = comments.find((it) => isOn(it, line)) ?? fresh;
    onPut(comment.id, opened(comment));
  };

  const summary = (
    <>
      <h3>{spelt(path)}</h3>
      {notes.map((note) => (
        <Pill key={note} mark="none">
          {spelt(note)}
        </Pill>
      ))}
      {findings.length > 0 && <Pill mark="warn">{plural(findings.length, 'finding')}</Pill>}
      <span className="beside">{lines.length > 0 && <Lines {...file} />}</span>
    </>
  );
  const firstLine = lines.findIndex((line) => line.old ?? line.new);
  return (
    <article id={id} className="card file" aria-label={path}>
      <Fold open summary={summary}>
        {remarks.has(undefined) && <div className="remarks">{remarks.get(undefined)}</div>}
        {/* biome-ignore lint/a11y/noStaticElementInteractions: the events come from the buttons inside */}
        <div className="code" onClick={onClick} onKeyDown={moveByArrows}>
          {blocks.map(({ start, lines }) => (
            <Block key={start} {...{ path, start, lines, remarks, isLazy, firstLine, canComment }} />
          ))}
        </div>
      </Fold>
    </article>
  );
}

const blocksOf = (lines: Line[]) =>
  Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, block) => {
    const start = block * BLOCK_LINES;
    return { start, lines: lines.slice(start, start + BLOCK_LINES) };
  });

/** A file is one stop for the Tab key, and the arrows move within it. */
function moveByArrows(event: KeyboardEvent<HTMLElement>): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-line]')];
  const at = buttons.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  buttons[at + by]?.focus();
}

interface BlockProps {
  path: string;
  start: number;
  lines: Line[];
  remarks: Map<Line | undefined, ReactNode[]>;
  isLazy: boolean;
  firstLine: number;
  canComment: boolean;
}

function Block({ path, start, lines, remarks, isLazy, firstLine, canComment }: BlockProps) {
  const { ref, inView, entry } = useInView({ rootMargin: '400px', skip: !isLazy });
  const isDrawn = !isLazy || inView || lines.some((line) => remarks.has(line));
  const tokens = useMemo(() => (isDrawn ? tokensOf(path, lines) : []), [isDrawn, path, lines]);
  // A block that has left the screen keeps the height that it had.
  const height = isDrawn ? undefined : entry?.boundingClientRect.height || lines.length * LINE_PX;
  return (
    <div ref={ref} style={{ height }}>
      {isDrawn &&
        lines.map((line, offset) => {
          const index = start + offset;
          return (
            <Fragment key={index}>
              <Row {...{ path, line, index, canComment }} tokens={tokens[offset]} isTabStop={index === firstLine} />
              {remarks.has(line) && <div className="remarks">{remarks.get(line)}</div>}
            </Fragment>
          );
        })}
    </div>
  );
}

interface RowProps {
  path: string;
  line: Line;
  index: number;
  tokens?: Token[];
  canComment: boolean;
  isTabStop: boolean;
}

const Row = memo(function Row({ path, line, index, tokens = [], canComment, isTabStop }: RowProps) {
  const Text = line.kind === 'added' ? 'ins' : line.kind === 'removed' ? 'del' : 'span';
  const numbers = (
    <>
      <span data-number={line.old} />
      <span data-number={line.new} />
    </>
  );
  return (
    <div className={`row ${line.kind}`}>
      {canComment && (line.old ?? line.new) ? (
        <button
          type="button"
          className="gutter"
          data-line={index}
          tabIndex={isTabStop ? 0 : -1}
          aria-label={`Comment on ${line.new ? `line ${line.new}` : `removed line ${line.old}`} of ${path}`}
        >
          {numbers}
        </button>
      ) : (
        <span className="gutter">{numbers}</span>
      )}
      <Text className="text">
        {tokens.map(({ text, kinds }, at) => (
          <span key={at} className={kinds}>
            {text}
          </span>
        ))}
      </Text>
    </div>
  );
});
