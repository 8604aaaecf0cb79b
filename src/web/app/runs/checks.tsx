import { type CheckRun, describeResult, failures } from '../../../domain/check.js';
import type { Log } from '../../../domain/log.js';
import type { Run } from '../../../domain/run.js';
import { short } from '../../../domain/text.js';
import { checkMark } from '../../../domain/words.js';
import { Fold } from '../parts/fold.js';
import { Pill, Sign } from '../parts/marks.js';
import { Section } from '../parts/states.js';
import { Prose } from '../parts/text.js';
import { span } from '../parts/time.js';
import { LogView } from './log.js';

const FAILING_SHOWN = 10;

export function Checks({ run: { id, checks, commit }, logs }: { run: Run; logs: Log[] }) {
  return (
    <Section
      title="Checks"
      id="checks"
      count={checks.length}
      beside={commit && <code className="dim">{short(commit)}</code>}
    >
      <div className="card rows">
        {checks.map((check) => {
          const log = logs.find(({ path }) => path === check.log);
          return (
            <Fold
              key={check.name}
              open={check.result !== 'passed' || checks.length === 1}
              summary={<Result check={check} />}
            >
              <Failing check={check} />
              <p className="command">
                <code>{check.command}</code>
              </p>
              {log && <LogView key={log.name} run={id} log={log} />}
            </Fold>
          );
        })}
      </div>
    </Section>
  );
}

const Result = ({ check }: { check: CheckRun }) => (
  <>
    <Sign mark={checkMark(check)} />
    <strong>{check.name}</strong>
    <span className="dim">{describeResult(check)}</span>
    {check.severity === 'advisory' && <Pill mark="none">advisory</Pill>}
    {check.result !== 'passed' && check.baseline === 'failed' && <Pill mark="warn">fails on the base too</Pill>}
    <span className="dim beside number">{span(check.durationMs)}</span>
  </>
);

function Failing({ check }: { check: CheckRun }) {
  const shown = check.failing.slice(0, FAILING_SHOWN);
  const more = failures(check) - shown.length;
  if (shown.length === 0) return null;
  return (
    <ul className="failing" aria-label="Failing tests">
      {shown.map(({ name, message }, index) => (
        <li key={index}>
          <strong>{name}</strong>
          {message && <Prose text={message} />}
        </li>
      ))}
      {more > 0 && <li className="dim">and {more} more</li>}
    </ul>
  );
}
