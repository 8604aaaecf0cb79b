import { basename } from 'node:path';
import { isScalar, parseDocument } from 'yaml';
import * as z from 'zod';
import { frontMatterOf, hasOwnKeys } from '../front-matter.js';
import { lineAt } from '../text-file.js';
import { invalid, validate } from '../validate.js';
import { looseText } from './json.js';
import { type Plan, type PlanEntry, type PlanFile, stateOf } from './plan.js';

const THEIR_KEYS = ['dependencies', 'created_date', 'assignee', 'labels'];

const Fields = z.object({
  id: z.string('must be text.'),
  title: looseText,
  parent_task_id: looseText,
  status: z.string('must be text.'),
  dependencies: z.union([z.array(z.string()), z.string().transform((ids) => ids.match(/[^\s,]+/g) ?? [])]).default([]),
});

export function isBacklogTask({ file, text }: PlanFile): boolean {
  const { keys } = frontMatterOf(text);
  if (!keys.includes('id') || !keys.includes('status') || hasOwnKeys(keys)) return false;
  return THEIR_KEYS.some((key) => keys.includes(key)) || /^\S+-[\d.]+ - /.test(basename(file));
}

/** The task files of a Backlog.md folder. */
export function readBacklog(sources: PlanFile[]): Plan {
  const entries = sources.map(entryIn);
  const ids = new Map(entries.flatMap(({ id }) => [[numberOf(id), id] as const, [id.toLowerCase(), id] as const]));
  const resolved = (need: string) => ids.get(need.toLowerCase()) ?? ids.get(numberOf(need)) ?? need;
  const linked = (it: PlanEntry) => ({
    ...it,
    needs: it.needs.map(resolved),
    parent: it.parent && resolved(it.parent),
  });
  return { format: 'Backlog.md', entries: entries.map(linked) };
}

/** A project may have changed its prefix or its padding: "task-24.1" is "BACK-24.01". Drafts are counted apart. */
const numberOf = (id: string): string => id.replace(/^(?!draft-)\D+/i, '').replace(/\b0+(?=\d)/g, '');

function entryIn({ file, text }: PlanFile): PlanEntry {
  const { yaml, start, bodyStart } = frontMatterOf(text);
  // Backlog.md accepts a bare @name, which YAML does not. The stand-in is as long, so offsets stay true.
  const document = parseDocument(
    yaml.replace(/^(?:assignee:|reporter:|\s*- ).*/gm, (line) => line.replaceAll('@', '_')),
    { schema: 'failsafe', prettyErrors: false },
  );
  const [error] = document.errors;
  if (error) throw invalid(`${file}:${lineAt(text, start + error.pos[0])}`, `not valid YAML: ${error.message}.`);
  const { id, title, status, dependencies, parent_task_id } = validate(Fields, document.toJS(), () => file);
  const written = document.get('status', true);
  const [from = 0, to = 0] = (isScalar(written) && written.range) || [];
  return {
    id,
    title: title || id,
    body: text.slice(bodyStart).replace(/^<!-- [A-Z_:]+:(BEGIN|END) -->\n?/gm, ''),
    needs: dependencies,
    state: stateOf(status),
    parent: parent_task_id || undefined,
    file,
    finish: (commit) => [
      { start: start + from, end: start + to, text: from === to ? ' Done' : 'Done' },
      { start: text.length, end: text.length, text: `${text.endsWith('\n') ? '' : '\n'}\nDone as of ${commit}.\n` },
    ],
  };
}
