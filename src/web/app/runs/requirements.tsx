import type { Requirement } from '../../../domain/findings.js';
import { Pill } from '../parts/marks.js';
import { Section } from '../parts/states.js';
import { spelt } from '../parts/text.js';

const Cited = ({ place }: { place: string | null }) => (
  <td>{place ? <code>{spelt(place)}</code> : <Pill mark="warn">none</Pill>}</td>
);

/** Where the reviewers found each part of the task, gaps first. */
export const Requirements = ({ rows }: { rows: Requirement[] }) => (
  <Section title="Requirements" count={rows.length}>
    <div className="card requirements">
      <table className="tasks">
        <thead>
          <tr>
            <th>The task says</th>
            <th>Code</th>
            <th>Test</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ task_quote, code, test }) => (
            <tr key={task_quote}>
              <td>{spelt(task_quote)}</td>
              <Cited place={code} />
              <Cited place={test} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  </Section>
);
