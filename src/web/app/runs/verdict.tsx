import { Link } from 'wouter';
import type { Log } from '../../../domain/log.js';
import type { Run } from '../../../domain/run.js';
import { PHASE_NAMES } from '../../../domain/stages.js';
import { outcomeMark } from '../../../domain/words.js';
import { runAddress } from '../data/address.js';
import { useRead } from '../data/calls.js';
import { CoderSays, ProofLine } from '../parts/evidence.js';
import { type Hearer, Say, useFeedback } from '../parts/feedback.js';
import { outcomeName, Pill, Sign } from '../parts/marks.js';
import { Discard, Merge, Stop } from '../parts/run-actions.js';
import { Prose } from '../parts/text.js';

const SETTLED = { integrated: 'Merged', discarded: 'Discarded' };

/** How the run stands, the evidence for that, and what can be done about it. */
export function Verdict({ run, to, isHere, logs }: { run: Run; to: Hearer; isHere: boolean; logs: Log[] }) {
  const { id, outcome, phase, round, rounds, waiting, proof, summary, settlement, supersededBy, warnings } = run;
  const item = useRead('inbox', { run: id }, { enabled: outcome !== null }).data?.items[0];
  const { whole } = useFeedback(to);
  const isHeard = !supersededBy && (isHere || !outcome) && (run.mode === 'task' || item);
  const failedLog = proof?.baseTests === 'failed' && logs.find((log) => log.role === 'proof' && log.round === round);
  const mark = outcome ? outcomeMark(outcome) : 'busy';
  const isQuestion = outcome?.reason === 'needs_input';
  const cautions = [...(item && item.message !== outcome?.message ? [item] : []), ...warnings].map(
    ({ message }) => message,
  );
  return (
    <section className={`card verdict ${mark}`} aria-label="Verdict">
      <header>
        <Sign mark={mark} size={22} />
        <h2 aria-live="polite">{outcome ? outcomeName(outcome) : PHASE_NAMES[phase]}</h2>
        {!isQuestion && outcome?.reason !== 'planned' && (
          <Pill mark={mark}>{outcome ? outcome.reason.replaceAll('_', ' ') : `round ${round || 1} of ${rounds}`}</Pill>
        )}
        {settlement && <Pill mark="none">{SETTLED[settlement.result]}</Pill>}
        <div className="beside">{!outcome && <Stop run={id} />}</div>
      </header>
      <div className="verdict-body">
        {outcome && <Prose text={outcome.message} className={isQuestion ? 'question' : ''} />}
        {waiting && <Prose text={waiting.message} />}
        {proof && <ProofLine proof={proof} />}
        {failedLog && (
          <p>
            <Link href={runAddress(id, failedLog.name)}>The log of the base's tests on this change</Link>
          </p>
        )}
        {[...new Set(cautions)].map((message) => (
          <div key={message} className="signed">
            <Sign mark="warn" size={14} />
            <Prose text={message} />
          </div>
        ))}
        {summary && !isQuestion && <CoderSays summary={summary} />}
        {supersededBy && (
          <p>
            <Link href={runAddress(supersededBy)}>A later run went on from this one.</Link>
          </p>
        )}
        {(isHeard || whole) && <Say to={to} />}
      </div>
      {/* Far from Stop, for which a click may still be on its way. */}
      {item && (
        <footer className="buttons">
          <Discard of={{ run: id }} />
          {item.kind === 'ready' && <Merge work={[{ runId: id, commit: run.commit }]} />}
        </footer>
      )}
    </section>
  );
}
