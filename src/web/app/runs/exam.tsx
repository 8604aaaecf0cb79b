import { PlusIcon } from '@primer/octicons-react';
import { useLocation } from 'wouter';
import type { Run } from '../../../domain/run.js';
import { examMark } from '../../../domain/words.js';
import type { RunPage } from '../../protocol.js';
import { runAddress } from '../data/address.js';
import { useAction } from '../data/calls.js';
import { Button } from '../parts/controls.js';
import { Fold } from '../parts/fold.js';
import { Pill, Sign } from '../parts/marks.js';
import { Section } from '../parts/states.js';
import { spelt } from '../parts/text.js';

export function Exam({ run, tests }: { run: Run; tests: RunPage['exam'] }) {
  const [, navigate] = useLocation();
  const take = useAction('takeExam');
  const canTake = run.outcome && !run.supersededBy && tests.some(({ result }) => result === 'passed');
  const onClick = () => take.mutate({ run: run.id }, { onSuccess: (next) => navigate(runAddress(next.run)) });
  const button = canTake && (
    <Button icon={PlusIcon} busy={take.isPending} onClick={onClick}>
      Take those that pass
    </Button>
  );
  return (
    <Section title="The examiner's tests" count={tests.length} beside={button}>
      <div className="card rows">
        {tests.map(({ file, task_quote, result, text }) => {
          const mark = result ? examMark(result) : 'none';
          const summary = (
            <>
              <Sign mark={mark} />
              <strong>{spelt(file)}</strong>
              <span className="dim">“{spelt(task_quote)}”</span>
              <Pill mark={mark}>{result ?? 'not run'}</Pill>
            </>
          );
          return (
            <Fold key={file} summary={summary}>
              <pre className="command assertions">{spelt(text.replaceAll('\r\n', '\n'))}</pre>
            </Fold>
          );
        })}
      </div>
    </Section>
  );
}
