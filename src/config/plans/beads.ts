import * as z from 'zod';
import { invalid, validate } from '../validate.js';
import { isTable, looseId, looseList, looseText } from './json.js';
import { headed, type PlanEntry, paragraphs, type Reader } from './plan.js';

const STATES: Record<string, PlanEntry['state']> = { closed: 'finished', deferred: 'deferred', pinned: 'dropped' };

/** beads also stores its agents' mail and bookkeeping as issues. */
const NOT_WORK = ['agent', 'convoy', 'event', 'gate', 'merge-request', 'message', 'molecule', 'rig', 'role'];

const Issue = z.object({
  id: looseId,
  title: z.string('must be text.'),
  description: looseText,
  design: looseText,
  acceptance_criteria: looseText,
  notes: looseText,
  status: looseText,
  dependencies: looseList(z.object({ depends_on_id: looseId, type: looseText })),
});

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

const isTheirs = (line: unknown): boolean =>
  isTable(line) && !('prompt' in line) && ('_type' in line || ['id', 'title', 'status'].every((key) => key in line));

const isWork = ({ _type = 'issue', issue_type, status, ephemeral, is_template }: Record<string, unknown>): boolean =>
  _type === 'issue' && status !== 'tombstone' && !ephemeral && !is_template && !NOT_WORK.includes(String(issue_type));

/** An export of beads: an issue on each line. Its database is the truth, so nothing is ever marked here. */
export const readBeads: Reader = ({ file, text }) => {
  if (!isTheirs(parsed(/^.*/.exec(text.trimStart())?.[0] ?? ''))) return undefined;
  const entries = text.split('\n').flatMap((line, index): PlanEntry[] => {
    if (line.trim() === '') return [];
    const where = `${file}:${index + 1}`;
    const value = parsed(line);
    if (!isTable(value)) throw invalid(where, 'this line is not a JSON object. Write the file again with "bd export".');
    if (!isWork(value)) return [];
    const { id, title, status, dependencies, ...issue } = validate(Issue, value, () => where);
    const body = paragraphs(
      issue.description,
      headed('Design', issue.design),
      headed('Acceptance criteria', issue.acceptance_criteria),
      headed('Notes', issue.notes),
    );
    const needs = dependencies.filter(({ type }) => type === 'blocks').map((need) => need.depends_on_id);
    return [{ id, title, body, needs, state: STATES[status ?? ''] ?? 'open', file }];
  });
  return { format: 'beads', entries };
};
