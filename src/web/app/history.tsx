import { keepPreviousData } from '@tanstack/react-query';
import { useDeferredValue, useState } from 'react';
import { useSearchParams } from 'wouter';
import { tallyText } from './boards/progress.js';
import { useRead } from './data/calls.js';
import { Boards, Runs } from './inbox/activity.js';
import { Button } from './parts/controls.js';
import { standingOfRun } from './parts/standing.js';
import { Loaded, Section, useTitle } from './parts/states.js';

const AT_FIRST = 50;

export function HistoryScreen() {
  useTitle('History');
  const [params, setParams] = useSearchParams();
  const search = params.get('search') ?? '';
  const onSearch = (text: string) => setParams({ ...Object.fromEntries(params), search: text }, { replace: true });
  const words = useDeferredValue(search).toLowerCase().match(/\S+/g) ?? [];
  const matches = (...texts: unknown[]) => words.every((word) => texts.join(' ').toLowerCase().includes(word));
  const [most, setMost] = useState(AT_FIRST);
  // A search reads everything once, which takes a while in a large home, and then needs the server no more.
  const query = useRead('history', search ? {} : { most: most + 1 }, { placeholderData: keepPreviousData });
  const none = <p className="card none-yet">{query.isPlaceholderData ? 'Searching…' : 'None.'}</p>;
  return (
    <>
      <div className="heading">
        <div>
          <h1>History</h1>
          <input
            type="search"
            aria-label="Search the history"
            placeholder="Search by title, id, repository or state"
            value={search}
            onChange={({ target }) => onSearch(target.value)}
          />
        </div>
      </div>
      <Loaded query={query} what="the history">
        {(all) => {
          const runs = all.runs.filter((run) =>
            matches(run.id, run.task.id, run.task.title, run.repo, run.state, standingOfRun(run).name),
          );
          const boards = all.boards.filter(({ id, name, repo, tally }) => matches(id, name, repo, tallyText(tally)));
          return (
            <>
              <div className="columns">
                <Section title="Runs">{runs.length > 0 ? <Runs runs={runs.slice(0, most)} /> : none}</Section>
                <Section title="Boards">{boards.length > 0 ? <Boards boards={boards.slice(0, most)} /> : none}</Section>
              </div>
              {Math.max(runs.length, boards.length) > most && (
                <div className="more">
                  <Button onClick={() => setMost(most * 4)}>Show more</Button>
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
