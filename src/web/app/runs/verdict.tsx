import { Link } from 'wouter';
import type { Log } from '../../../domain/log.js';
import { canBeAccepted } from '../../../domain/outcome.js';
import { assertionLines } from '../../../domain/proof/proof.js';
import { wasPassedOver } from '../../../domain/rivals/rivals.js';
import type { Run } from '../../../domain/run.js';
import { PHASE_NAMES } from '../../../domain/stages.js';
import { outcomeMark } from '../../../domain/words.js';
import { needsPerson } from '../../../domain/work.js';
import { runAddress } from '../data/address.js';
import { Caution, CoderSays, LogLink, ProofLine } from '../parts/evidence.js';
import { type Hearer, Say, useFeedback } from '../parts/feedback.js';
import { Pill, Sign } from '../parts/marks.js';
import { Accept, Discard, Merge, RetryBoard, Stop, stepOf } from '../parts/run-actions.js';
import { NOT_CHOSEN, standingOfRun } from '../parts/standing.js';
import { Prose } from '../parts/text.js';

/** How the work stands, the evidence for that, and what can be done about it. */
export function Verdict({ run, to, isHere, logs }: { run: Run; to: Hearer; isHere: boolean; logs: Log[] }) {
  const { id, mode, state, note, outcome, phase, round, rounds, waiting, proof, summary, supersededBy, merge } = run;
  const { whole } = useFeedback(to);
  const ended = wasPassedOver(run) ? NOT_CHOSEN : standingOfRun(run);
  const { name, mark } = outcome ? ended : { name: PHASE_NAMES[phase], mark: 'busy' as const };
  const isOpen = isHere && !supersededBy && needsPerson(state);
  const isHeard = outcome ? isOpen || (isHere && !supersededBy && mode === 'task') : mode === 'task';
  const isQuestion = outcome?.reason === 'needs_input';
  const step = stepOf(run.next);
  const failedLog = logs.find(({ path }) => path === proof?.log);
  const cautions = [...(note && !supersededBy ? [note] : []), ...run.warnings.map(({ message }) => message)];
  return (
    <section className={`card verdict ${mark}`} aria-label="Verdict">
      <header>
        <Sign mark={mark} size={22} />
        <h2 aria-live="polite">{name}</h2>
        {!outcome && mode === 'task' && <Pill mark="busy">{`round ${round || 1} of ${rounds}`}</Pill>}
        {outcome && !isQuestion && !merge && outcome.reason !== 'planned' && (
          <Pill mark={outcomeMark(outcome)}>{outcome.reason.replaceAll('_', ' ')}</Pill>
        )}
        <div className="beside">{!outcome && <Stop run={id} />}</div>
      </header>
      <div className="verdict-body">
        {outcome && <Prose text={outcome.message} className={isQuestion ? 'question' : ''} />}
        {waiting && <Prose text={waiting.message} />}
        {merge?.left.map(({ taskId, runId, message, log }) => (
          <div key={runId}>
            <Link href={runAddress(runId)}>{taskId}</Link> was left.
            <Prose text={message} />
            {log && <LogLink {...log}>The log of the check that failed</LogLink>}
          </div>
        ))}
        {proof && <ProofLine proof={proof} />}
        {proof?.assertions && <pre className="assertions">{assertionLines(proof.assertions).join('\n')}</pre>}
        {failedLog && (
          <LogLink runId={id} name={failedLog.name}>
            The log of the base's tests on this change
          </LogLink>
        )}
        {[...new Set(cautions)].map((message) => (
          <Caution key={message} text={message} />
        ))}
        {run.log && <LogLink {...run.log}>The log of the check that failed</LogLink>}
        {summary && !isQuestion && <CoderSays summary={summary} />}
        {supersededBy && (
          <p>
            <Link href={runAddress(supersededBy)}>
              {wasPassedOver(run) ? 'Another rival was chosen.' : 'A later run continued from this one.'}
            </Link>
          </p>
        )}
        {((isHeard && step !== 'plan') || whole) && <Say to={to} />}
      </div>
      {/* Far from Stop, for which a click may still be on its way. */}
      {isOpen && (
        <footer className="buttons">
          <Discard of={{ run: id }} />
          {outcome && canBeAccepted(outcome) && <Accept run={id} />}
          {step === 'retryBoard' && run.boardId && <RetryBoard board={run.boardId} />}
          {step === 'merge' && <Merge work={[{ runId: id, commit: run.commit }]} />}
        </footer>
      )}
    </section>
  );
}
