import { PlusIcon } from '@primer/octicons-react';
import type { Run } from '../../../domain/run.js';
import { examMark } from '../../../domain/words.js';
import type { RunPage } from '../../protocol.js';
import { Button } from '../parts/controls.js';
import { Fold } from '../parts/fold.js';
import { Pill, Sign } from '../parts/marks.js';
import { useNextRun } from '../parts/run-actions.js';
import { Section } from '../parts/states.js';
import { spelt } from '../parts/text.js';

export function Exam({ run, tests }: { run: Run; tests: RunPage['exam'] }) {
  const take = useNextRun('takeExam');
  const isOpen = run.outcome && !run.supersededBy && run.state !== 'discarded';
  const canTake = isOpen && tests.some(({ result, taken }) => result === 'passed' && !taken);
  const button = canTake && (
    <Button icon={PlusIcon} busy={take.isPending} onClick={() => take.mutate({ run: run.id })}>
      Take those that pass
    </Button>
  );
  return (
    <Section title="The examiner's tests" count={tests.length} beside={button}>
      <div className="card rows">
        {tests.map(({ file, task_quote, result, taken, text }) => {
          const mark = result ? examMark(result) : 'none';
          const summary = (
            <>
              <Sign mark={mark} />
              <strong>{spelt(file)}</strong>
              <span className="dim">“{spelt(task_quote)}”</span>
              <Pill mark={mark}>{result ?? 'not run'}</Pill>
              {taken && <Pill mark="none">taken</Pill>}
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
