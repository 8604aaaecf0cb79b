import type { RunEvent } from '../../../domain/events.js';
import { usageOf } from '../../../domain/fold.js';
import type { Run } from '../../../domain/run.js';
import { PHASE_NAMES, type Stage, stagesOf } from '../../../domain/stages.js';
import { clip } from '../../../domain/text.js';
import { dollars, tokens } from '../../../domain/words.js';
import { Sign } from '../parts/marks.js';
import { Section } from '../parts/states.js';
import { plain, spent } from '../parts/text.js';
import { Took } from '../parts/time.js';

export function Timeline({ run: { startedAt, outcome, usage }, events }: { run: Run; events: RunEvent[] }) {
  const stages = stagesOf(events);
  const [start, end] = [Date.parse(startedAt), outcome ? Date.parse(outcome.at) : Date.now()];
  const share = (ms: number) => `${(100 * ms) / Math.max(1, end - start)}%`;
  return (
    <Section title="Timeline">
      <div className="card">
        <dl className="totals">
          <div>
            <dt>Time</dt>
            <dd>
              <Took from={startedAt} to={outcome?.at} />
            </dd>
          </div>
          <div>
            <dt>Cost</dt>
            <dd>{dollars(usage) || '–'}</dd>
          </div>
          <div>
            <dt>Tokens</dt>
            <dd title={tokens(usage)}>{tokens(usage).split(' ')[0] || '–'}</dd>
          </div>
        </dl>
        <ol className="timeline">
          {stages.map((stage) => {
            const { phase, round, mark, items } = stage;
            const [from, to] = [Date.parse(stage.startedAt), stage.endedAt ? Date.parse(stage.endedAt) : end];
            return (
              <li key={`${stage.startedAt} ${phase}`}>
                <Sign mark={mark} size={14} />
                <div>
                  <p className="stage">
                    <strong>{PHASE_NAMES[phase]}</strong>
                    {round > 1 && <span className="dim">round {round}</span>}
                    <span className="dim beside">{spent(usageOf(startedIn(stage, events)))}</span>
                    <Took from={stage.startedAt} to={stage.endedAt} />
                  </p>
                  <span className="track" aria-hidden="true">
                    <span className={mark} style={{ left: share(from - start), width: share(to - from) }} />
                  </span>
                  {[...items].map(([key, item]) => (
                    <p key={key} className={item.mark === 'bad' || item.mark === 'warn' ? item.mark : 'dim'}>
                      {clip(plain(item.text), 160)}
                    </p>
                  ))}
                </div>
              </li>
            );
          })}
        </ol>
      </div>
    </Section>
  );
}

/** The events of the agents that a stage started. */
function startedIn({ startedAt, endedAt }: Stage, events: RunEvent[]): RunEvent[] {
  const during = events.filter(({ at }) => at >= startedAt && (!endedAt || at < endedAt));
  const launches = new Set(during.flatMap((event) => (event.type === 'agent.started' ? event.launch : [])));
  return events.filter((event) => 'launch' in event && launches.has(event.launch));
}
