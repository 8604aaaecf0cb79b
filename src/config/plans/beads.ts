import * as z from 'zod';
import { LIMITS } from '../../domain/limits.js';
import { invalid, isTable, tooMany, validate } from '../validate.js';
import { looseId, looseList, looseText } from './json.js';
import { headed, type Plan, type PlanEntry, type PlanFile, paragraphs, stateOf } from './plan.js';

const BLOCKING = ['blocks', 'blocked-by', 'conditional-blocks', 'waits-for'];

/** beads also stores its agents' mail and bookkeeping as issues. */
const NOT_WORK: unknown[] = ['agent', 'convoy', 'event', 'merge-request', 'message', 'molecule', 'rig', 'role'];

const Issue = z.object({
  id: looseId,
  title: z.string('must be text.'),
  description: looseText,
  design: looseText,
  acceptance_criteria: looseText,
  notes: looseText,
  status: looseText.transform(stateOf),
  issue_type: looseText,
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
  _type === 'issue' && status !== 'tombstone' && !ephemeral && !is_template && !NOT_WORK.includes(issue_type);

/** The first line may be the broken one. */
export const isBeads = ({ file, text }: PlanFile): boolean =>
  /\.jsonl$/i.test(file) || text.trimStart().split('\n', 2).map(parsed).some(isTheirs);

/** An export of beads: an issue on each line. Its database is the truth, so nothing is ever marked here. */
export function readBeads({ file, text }: PlanFile): Plan {
  const lines = text.split('\n', LIMITS.planEntries + 1);
  if (lines.length > LIMITS.planEntries) throw tooMany(file, 'lines', LIMITS.planEntries);
  const entries = lines.flatMap((line, index): PlanEntry[] => {
    if (line.trim() === '') return [];
    const where = `${file}:${index + 1}`;
    const value = parsed(line);
    if (!isTable(value)) throw invalid(where, 'this line is not a JSON object. Write the file again with "bd export".');
    if (!isWork(value)) return [];
    const { id, title, status, issue_type, dependencies, ...issue } = validate(Issue, value, () => where);
    if (issue_type === 'gate' && status !== 'open') return [];
    const body = paragraphs(
      issue.description,
      headed('Design', issue.design),
      headed('Acceptance criteria', issue.acceptance_criteria),
      headed('Notes', issue.notes),
    );
    const needs = dependencies.filter(({ type }) => BLOCKING.includes(type ?? '')).map((need) => need.depends_on_id);
    const parent = dependencies.find(({ type }) => type === 'parent-child')?.depends_on_id;
    // No coder can open a gate, so what lies behind it is put off.
    const state = issue_type === 'gate' ? 'deferred' : status;
    return [{ id, title, body, needs, state, parent, isEpic: issue_type === 'epic', file, line: index + 1 }];
  });
  return { format: 'beads', entries };
}
