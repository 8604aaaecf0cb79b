import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { facts } from '../../../domain/words.js';
import type { BoardRow, RunRow } from '../../protocol.js';
import { Progress, tallyText } from '../boards/progress.js';
import { address, boardAddress, runAddress } from '../data/address.js';
import { useRead } from '../data/calls.js';
import { Sign } from '../parts/marks.js';
import { isGiven, lastPart } from '../parts/names.js';
import { standingOfRun } from '../parts/standing.js';
import { Loaded, Section } from '../parts/states.js';
import { spent, useRepoName } from '../parts/text.js';
import { Ago, Took } from '../parts/time.js';

const all = <Link href={address('/history')}>See all</Link>;

export function Activity({ spend }: { spend: ReactNode }) {
  return (
    <Loaded query={useRead('activity', {})} what="what is running">
      {({ running, boards, ended }) => (
        <>
          <Section title="Running" count={running.length}>
            {running.length > 0 ? <Runs runs={running} /> : <p className="card none-yet">Nothing is running.</p>}
          </Section>
          {spend}
          {boards.length > 0 && (
            <Section title="Boards" beside={all}>
              <Boards boards={boards} />
            </Section>
          )}
          {ended.length > 0 && (
            <Section title="Recent" beside={all}>
              <Runs runs={ended} />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

export const Boards = ({ boards }: { boards: BoardRow[] }) => (
  <ul className="card rows">
    {boards.map((board) => (
      <BoardLine key={board.id} board={board} />
    ))}
  </ul>
);

export const Runs = ({ runs }: { runs: RunRow[] }) => (
  <ul className="card rows">
    {runs.map((run) => (
      <RunLine key={run.id} run={run} />
    ))}
  </ul>
);

function RunLine({ run }: { run: RunRow }) {
  const { id, task, repo, waiting, outcome, startedAt, usage } = run;
  const { name, mark } = standingOfRun(run);
  return (
    <li>
      <Link className="line" data-stop href={runAddress(id)} title={waiting?.message}>
        <Sign mark={mark} size={14} />
        <span className="line-title">{task.title}</span>
        <span className="dim">{outcome ? <Ago at={outcome.at} /> : <Took from={startedAt} />}</span>
        <span className="line-facts">
          {facts(
            waiting?.reason === 'host' ? waiting.message : name,
            isGiven(task) && task.id,
            useRepoName(repo),
            spent(usage),
          )}
        </span>
      </Link>
    </li>
  );
}

const BoardLine = ({ board: { id, name, repo, phase, tally, startedAt } }: { board: BoardRow }) => (
  <li>
    <Link className="line board-line" data-stop href={boardAddress(id)}>
      <span className="line-title">{facts(lastPart(name), useRepoName(repo))}</span>
      <span className="dim">{phase === 'ended' ? <Ago at={startedAt} /> : <Took from={startedAt} />}</span>
      <Progress tally={tally} />
      <span className="line-facts">{tallyText(tally)}</span>
    </Link>
  </li>
);
