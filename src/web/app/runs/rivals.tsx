import { CheckIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import type { Rival } from '../../../domain/rivals/rivals.js';
import type { Run } from '../../../domain/run.js';
import { plural } from '../../../domain/text.js';
import { rivalStanding } from '../../../domain/words.js';
import { runAddress } from '../data/address.js';
import { Button } from '../parts/controls.js';
import { Lines, Pill, Sign } from '../parts/marks.js';
import { useNextRun } from '../parts/run-actions.js';
import { Section } from '../parts/states.js';
import { Prose, spelt, spent } from '../parts/text.js';

export function Rivals({ run: { rivals = [], choice, state, pullRequest } }: { run: Run }) {
  const canChoose = state !== 'running' && state !== 'landed' && !pullRequest;
  return (
    <Section title="Rivals" count={rivals.length}>
      {choice && <Prose className="choice" text={choice} />}
      <div className="rivals">
        {rivals.map((rival) => (
          <Card key={rival.runId} rival={rival} canChoose={canChoose && !rival.chosen && rival.commit !== null} />
        ))}
      </div>
    </Section>
  );
}

function Card({ rival, canChoose }: { rival: Rival; canChoose: boolean }) {
  const { name, runId, kind, chosen, outcome, proof, diff, usage } = rival;
  const choose = useNextRun('choose');
  const { mark, text } = rivalStanding(rival);
  return (
    <article className="card rival" aria-label={name}>
      <header>
        <Sign mark={mark} />
        <h3>
          <Link href={runAddress(runId)}>{spelt(name)}</Link>
        </h3>
        {chosen && <Pill mark="good">chosen</Pill>}
      </header>
      <p className="facts">
        <span>{kind}</span>
        <span>{text}</span>
        {diff && (
          <span>
            {plural(diff.files, 'file')} <Lines {...diff} />
          </span>
        )}
        {spent(usage) && <span>{spent(usage)}</span>}
      </p>
      <Prose text={proof ?? (outcome && outcome.reason !== 'not_chosen' ? outcome.message : '')} />
      {canChoose && (
        <Button icon={CheckIcon} busy={choose.isPending} onClick={() => choose.mutate({ run: runId })}>
          Choose this one
        </Button>
      )}
    </article>
  );
}
