import { keepPreviousData } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import type { Run } from '../../../domain/run.js';
import { plural, short } from '../../../domain/text.js';
import { useRead } from '../data/calls.js';
import { FeedbackBar, type Hearer, useFeedback } from '../parts/feedback.js';
import { Fold } from '../parts/fold.js';
import { Lines } from '../parts/marks.js';
import { Loaded, Section } from '../parts/states.js';
import { spelt } from '../parts/text.js';
import { FileDiff } from './file.js';
import { type ChangedFile, filesOf } from './files.js';
import { CommentNote, FindingNote, type PutComment } from './notes.js';
import { follow, type PlacedFinding } from './remarks.js';

/** A larger diff draws its lines only as they come near the screen. */
const MOST_LINES_AT_ONCE = 1500;
/** A coder's edits to its worktree are in no stream. */
const LIVE_MS = 2500;

export function Changes({ run, findings, to }: { run: Run; findings: PlacedFinding[]; to: Hearer }) {
  const { id, commit, outcome, phase, supersededBy, mode } = run;
  const isLive = phase === 'coding';
  const { comments: drafted, write } = useFeedback(to);
  const query = useRead(
    'diff',
    { run: id },
    {
      version: [commit, isLive],
      refetchInterval: isLive && LIVE_MS,
      // A comment's field stays while the next version is read.
      placeholderData: drafted.some(({ isOpen }) => isOpen) ? keepPreviousData : undefined,
    },
  );
  const patch = query.data?.patch;
  const files = useMemo(() => filesOf(patch ?? ''), [patch]);
  const comments = patch === undefined ? drafted : drafted.map((comment) => follow(comment, files));
  // A send takes the lines' numbers from the draft.
  useEffect(() => {
    if (JSON.stringify(comments) !== JSON.stringify(drafted)) write({ comments });
  });
  const onPut: PutComment = (old, next) => {
    const all = comments.some((it) => it.id === old)
      ? comments.map((it) => (it.id === old ? next : it))
      : [...comments, next];
    write({ comments: all.filter((it) => it !== undefined) });
  };
  const canComment = mode === 'task' && !supersededBy && run.state !== 'discarded';
  const total = (count: (file: ChangedFile) => number) => files.reduce((sum, file) => sum + count(file), 0);
  const isLarge = total(({ lines }) => lines.length) > MOST_LINES_AT_ONCE;
  const general = findings.filter((finding) => !files.some(({ path }) => path === finding.path));
  const size = files.length > 0 && (
    <p className="facts">
      {isLive ? <span>as the coder works</span> : commit && <code>{short(commit)}</code>}
      <Lines insertions={total((file) => file.insertions)} deletions={total((file) => file.deletions)} />
    </p>
  );
  return (
    <Section title="Changes" id="changes" count={query.data && files.length} beside={size}>
      <Loaded query={query} what="the changes">
        {() => (
          <div className="files">
            {general.map((finding) => (
              <FindingNote key={finding.id} finding={finding} withPlace />
            ))}
            {comments.map(
              (comment) => comment.isOutdated && <CommentNote key={comment.id} comment={comment} onPut={onPut} />,
            )}
            {files.length === 0 && (
              <p className="card none-yet">{outcome ? 'Nothing was changed.' : 'No change yet.'}</p>
            )}
            {files.length > 3 && <Index files={files} />}
            {files.map((file, index) => (
              <FileDiff
                // A file that became a link is listed twice.
                key={`${file.path} ${file.notes}`}
                id={`file-${index}`}
                file={file}
                isLazy={isLarge}
                findings={findings.filter(({ path }) => path === file.path)}
                comments={comments.filter(({ path }) => path === file.path)}
                onPut={onPut}
                canComment={canComment}
              />
            ))}
            <FeedbackBar to={to} />
          </div>
        )}
      </Loaded>
    </Section>
  );
}

const Index = ({ files }: { files: ChangedFile[] }) => (
  <Fold className="card index" open={files.length <= 12} summary={<span>{plural(files.length, 'file')}</span>}>
    <ul>
      {files.map((file, index) => (
        <li key={`${file.path} ${file.notes}`}>
          <a href={`#file-${index}`}>
            <code>{spelt(file.path)}</code> <Lines {...file} />
          </a>
        </li>
      ))}
    </ul>
  </Fold>
);
