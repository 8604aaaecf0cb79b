// Marks a task finished in the file that it came from, and changes no other byte.
import { realpath, stat } from 'node:fs/promises';
import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { LIMITS } from '../domain/limits.js';
import type { Task } from '../domain/task.js';
import { wording } from '../domain/text.js';
import { replaceFile } from '../files/records.js';
import { frontMatterOf } from './front-matter.js';
import type { PlanFile, TextEdit } from './plans/plan.js';
import { recognise } from './plans/recognise.js';
import { promptOf } from './plans/tasks.js';
import { taskIn } from './task-file.js';
import { idOf } from './task-naming.js';
import { plain, readAsSaved } from './text-file.js';
import { parseYaml } from './yaml.js';

/** The edits that mark a task, which are none if it is marked already, or why it cannot be marked. */
type Marking = TextEdit[] | string;

const CHANGED = 'it has been reworded or removed since the board read it.';
const NO_ROOM = 'its format has no place for the mark.';

/** Answers with the reason if the task cannot be marked. `tag` is the list of Task Master's that it is in. */
export async function markFinished(task: Task, commit: string, tag?: string): Promise<string | undefined> {
  if (task.file === undefined) return 'it came from no file.';
  const saved = await readAsSaved(task.file, LIMITS.boardBytes);
  const source = { file: task.file, text: plain(saved), tag };
  const edits = task.format ? inTheirPlan(source, task, commit) : await inOwnFile(source, task, commit);
  if (typeof edits === 'string') return edits;
  if (edits.length === 0) return undefined;
  // A link stays a link.
  const file = await realpath(task.file);
  await replaceFile(file, edited(saved, edits), (await stat(file)).mode);
  return undefined;
}

/** Someone may have ticked a few of its steps meanwhile. */
const unmarked = (text: string): string => wording(text.trim()).replace(/\[[^[\]]{0,4}\]/g, '[ ]');
const sameWords = (one: string, other: string): boolean => unmarked(one) === unmarked(other);

function inTheirPlan(source: PlanFile, task: Task, commit: string): Marking {
  const entry = recognise(source)?.entries.find(({ id, formerId }) => [id, formerId].includes(task.id));
  if (entry?.state === 'finished') return [];
  if (!entry || !sameWords(promptOf(entry), task.prompt)) return CHANGED;
  return entry.finish?.(commit) ?? NO_ROOM;
}

async function inOwnFile({ file, text }: PlanFile, task: Task, commit: string): Promise<Marking> {
  const key = `finished: ${commit}`;
  const isYaml = /\.(ya?ml|json)$/i.test(file) || /^tasks:/m.test(text);
  const list = isYaml && (parseYaml(text, file, Infinity).value as { tasks?: Partial<Task>[] } | undefined)?.tasks;
  const written = list ? [list].flat() : [await taskIn(text, file)];
  const index = written.findIndex(({ id, prompt = '' }) => (id?.trim() ?? idOf(prompt.trim())) === task.id);
  if (written[index]?.finished) return [];
  if (!sameWords(written[index]?.prompt ?? '', task.prompt)) return CHANGED;

  if (!isYaml) {
    const { start, yaml, bodyStart } = frontMatterOf(text);
    return [bodyStart > 0 ? insert(start + yaml.length, `${key}\n`) : insert(0, `---\n${key}\n---\n`)];
  }
  const { contents } = parseDocument(text, { schema: 'failsafe' });
  const tasks = list && isMap(contents) ? contents.get('tasks' as never, true) : contents;
  const table = isSeq(tasks) ? tasks.items[index] : tasks;
  if (!isMap(table)) return NO_ROOM;
  // Before a key, since the end of a value is hard to find. Not before the first, whose line may hold the list's dash.
  const next = (table.items[1] ?? table.items[0])?.key;
  const at = isScalar(next) ? next.range?.[0] : undefined;
  if (at === undefined) return NO_ROOM;
  const column = at - text.lastIndexOf('\n', at - 1) - 1;
  return [insert(at, table.flow ? `"finished": "${commit}", ` : `${key}\n${' '.repeat(column)}`)];
}

const insert = (at: number, text: string): TextEdit => ({ start: at, end: at, text });

/** Makes edits whose offsets count in the plain text to the file as it was saved, with its BOM and its newlines. */
function edited(saved: string, edits: TextEdit[]): string {
  const newline = /\r\n?|\n/.exec(saved)?.[0] ?? '\n';
  const unseen = [...saved.matchAll(/^\uFEFF|\r\n/g)];
  const inSaved = (offset: number) =>
    unseen.reduce((at, { index, 0: found }) => (index < at || found === '\uFEFF' ? at + 1 : at), offset);
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce(
      (text, edit) =>
        text.slice(0, inSaved(edit.start)) + edit.text.replaceAll('\n', newline) + text.slice(inSaved(edit.end)),
      saved,
    );
}
