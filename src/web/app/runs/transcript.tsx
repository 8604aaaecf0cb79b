import type { UseQueryResult } from '@tanstack/react-query';
import { useSearchParams } from 'wouter';
import type { RunEvent } from '../../../domain/events.js';
import type { Log } from '../../../domain/log.js';
import type { Run } from '../../../domain/run.js';
import type { CallError } from '../data/calls.js';
import { Fold } from '../parts/fold.js';
import { Pill } from '../parts/marks.js';
import { Loaded, Section } from '../parts/states.js';
import { Steer } from './entries.js';
import { bytes, LogView } from './log.js';

interface Props {
  run: Run;
  events: RunEvent[];
  logs: UseQueryResult<Log[], CallError>;
}

/** Every process of the run, in order. The latest coder, whatever is running, and what the address names, are open. */
export function Transcript({ run, events, logs }: Props) {
  const steers = events.filter((event) => event.type === 'steer.delivered');
  const coder = logs.data?.findLast(({ role }) => role === 'coder');
  const sought = useSearchParams()[0].get('log');
  const isOpen = ({ name, running, role, round }: Log) =>
    running || name === sought || (role === 'coder' && round === coder?.round);
  return (
    <Section title="Transcript" id="transcript">
      <div className="card rows">
        <Loaded query={logs} what="the transcript">
          {(all) =>
            all.length === 0 ? (
              <p className="none-yet">{run.outcome ? 'No agent or check was started.' : 'Nothing has started yet.'}</p>
            ) : (
              all.map((log) => (
                <Fold key={log.name} open={isOpen(log)} summary={<Speaker log={log} />} isSought={log.name === sought}>
                  <LogView run={run.id} log={log} />
                </Fold>
              ))
            )
          }
        </Loaded>
        {steers.length > 0 && (
          <div className="steers">
            {steers.map(({ at, from, text }) => (
              <Steer key={at} from={from === 'user' ? 'You' : 'The supervisor'} text={text} />
            ))}
          </div>
        )}
      </div>
    </Section>
  );
}

const Speaker = ({ log: { source, running, size } }: { log: Log }) => (
  <>
    <span className="speaker">{source}</span>
    {running && <Pill mark="busy">live</Pill>}
    <span className="dim beside number">{bytes(size)}</span>
  </>
);
