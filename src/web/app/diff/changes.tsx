import { CommentDiscussionIcon, PaperAirplaneIcon } from '@primer/octicons-react';
import { useMemo } from 'react';
import type { Run } from '../../../domain/run.js';
import { plural, short } from '../../../domain/text.js';
import { useAction, useRead } from '../data/calls.js';
import { useDraft } from '../data/store.js';
import { Button } from '../parts/controls.js';
import { Fold } from '../parts/fold.js';
import { Lines } from '../parts/marks.js';
import type { Notice } from '../parts/notices.js';
import { retried, steered } from '../parts/run-actions.js';
import { Loaded, Section } from '../parts/states.js';
import { spelt } from '../parts/text.js';
import { FileDiff } from './file.js';
import { type ChangedFile, filesOf } from './files.js';
import { FindingNote } from './notes.js';
import { type Comment, feedbackOf, type PlacedFinding } from './remarks.js';

/** A larger diff draws its lines only as they come near the screen. */
const MOST_LINES_AT_ONCE = 1500;
/** A coder's edits to its worktree are in no stream. */
const LIVE_MS = 2500;

export function Changes({ run, findings }: { run: Run; findings: PlacedFinding[] }) {
  const { id, commit, outcome, phase, supersededBy, mode } = run;
  const isLive = phase === 'coding';
  const query = useRead('diff', { run: id }, { version: [commit, isLive], refetchInterval: isLive && LIVE_MS });
  const patch = query.data?.patch;
  const files = useMemo(() => filesOf(patch ?? ''), [patch]);
  const [comments, setComments] = useDraft<Comment[]>(`comments ${id}`, []);
  const canComment = mode === 'task' && !supersededBy;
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
                comments={comments}
                onComments={canComment ? setComments : undefined}
              />
            ))}
            {canComment && <Feedback run={run} comments={comments} onClear={() => setComments([])} />}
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

/** Sends all the comments at once: to the coder that is running, or else to that of a new run. */
function Feedback({ run, comments, onClear }: { run: Run; comments: Comment[]; onClear(): void }) {
  const sent = (notice: Notice) => {
    onClear();
    return notice;
  };
  const retry = useAction('retry', (next) => sent(retried(run.id, next.run)));
  const steer = useAction('steer', () => sent(steered()));
  const written = comments.filter(({ text }) => text.trim());
  if (written.length === 0) return null;
  const action = run.outcome ? retry : steer;
  const canSend = run.outcome || run.phase === 'coding';
  const goesTo = run.outcome ? 'A new run goes on from this work.' : 'The coder gets them as it works.';
  return (
    <section className="feedback" aria-label="Feedback">
      <CommentDiscussionIcon />
      <p>
        <strong>{plural(written.length, 'comment')}</strong>{' '}
        <span className="dim">
          {canSend ? goesTo : 'No coder is running now. Send them once one is, or the run has ended.'}
        </span>
      </p>
      <div className="buttons">
        <Button onClick={onClear}>Clear</Button>
        <Button
          tone="primary"
          icon={PaperAirplaneIcon}
          disabled={!canSend}
          busy={action.isPending}
          onClick={() => action.mutate({ run: run.id, text: feedbackOf(written, run.commit) })}
        >
          Send feedback
        </Button>
      </div>
    </section>
  );
}
