import * as z from 'zod';
import { some } from '../../domain/text.js';
import { invalid, isTable, quoted, suggestion } from '../validate.js';
import { type JsonFile, looseId, looseList, looseText } from './json.js';
import { headed, listed, type Plan, type PlanEntry, paragraphs, stateOf } from './plan.js';

const MAIN_TAG = 'master';

const Step = z.object({
  title: z.string('must be text.'),
  description: looseText,
  details: looseText,
  testStrategy: looseText,
  status: looseText.transform(stateOf),
  dependencies: looseList(looseId),
});
const Item = Step.extend({ id: looseId, subtasks: looseList(Step.extend({ id: looseId.nullish() })) });
type Item = z.infer<typeof Item>;

const holdsList = (value: unknown): value is { tasks: unknown[] } => isTable(value) && Array.isArray(value.tasks);

/** Gaffer's own boards have a "tasks" list too, whose items have a prompt and no status. */
const isTheirs = (item: unknown): boolean =>
  isTable(item) &&
  !('prompt' in item) &&
  'title' in item &&
  ['status', 'details', 'subtasks'].some((key) => key in item);

/** Task Master's tasks.json: one list, or a list for each tag. */
export function readTaskMaster(json: JsonFile): Plan | undefined {
  const { source } = json;
  const { file } = source;
  const tagged = !holdsList(json.value);
  const lists = Object.entries(tagged ? json.value : { [MAIN_TAG]: json.value }).filter(([, it]) => holdsList(it));
  if (!lists.some(([, list]) => holdsList(list) && list.tasks.some(isTheirs))) return undefined;

  const tags = lists.map(([name]) => name);
  const tag = chooseTag(file, tags, source.tag);
  const path = tagged ? [tag, 'tasks'] : ['tasks'];
  // Every tag counts from 1, and an id has one live run in a repository.
  const named = (id: string) => (tag === MAIN_TAG ? id : `${tag}-${id}`);
  const items = json.read(path, z.array(Item));
  const entries = items.map(
    (item, index): PlanEntry => ({
      id: named(item.id),
      title: item.title,
      body: bodyOf(item),
      needs: needsOf(item).map(named),
      state: item.status,
      file,
      finish: () => [json.set([...path, index], 'status', 'done')],
    }),
  );
  const others = source.tag === undefined ? tags.filter((other) => other !== tag) : [];
  const notes = others.length > 0 ? [`Its tag "${tag}" was read. --tag chooses another: ${some(others)}.`] : [];
  const hasty = items.filter(({ status, subtasks }) => status === 'finished' && subtasks.some(isOpen));
  if (hasty.length > 0) notes.push(`Marked done, though a subtask is not: ${some(hasty.map(({ id }) => named(id)))}.`);
  return { format: 'Task Master', entries, notes };
}

const isOpen = ({ status }: Pick<Item, 'status'>): boolean => status === 'open';

/** "3.2" is a subtask, which is done with task 3. In a subtask, a plain number is a sibling if there is one. */
function needsOf({ dependencies, subtasks }: Item): string[] {
  const siblings = new Set(subtasks.map(({ id }, index) => id ?? String(index + 1)));
  const ofSubtasks = subtasks.filter(isOpen).flatMap((step) => step.dependencies.filter((id) => !siblings.has(id)));
  return [...dependencies, ...ofSubtasks].map((id) => id.replace(/\..*/, ''));
}

function chooseTag(file: string, tags: string[], given?: string): string {
  const tag = given ?? (tags.length === 1 ? tags[0] : MAIN_TAG);
  if (tag !== undefined && tags.includes(tag)) return tag;
  const problem =
    given === undefined
      ? `it has several tags, and none is "${MAIN_TAG}".`
      : `it has no tag ${quoted(given)}.${suggestion(given, tags)}`;
  throw invalid(file, `${problem} Choose one with --tag: ${some(tags.map(quoted), 20)}.`);
}

function bodyOf({ description, details, testStrategy, subtasks }: Item): string {
  const steps = subtasks.flatMap((step) => {
    if (step.status === 'finished') return `${step.title} (done already)`;
    return step.status === 'open' ? paragraphs(step.title, step.description, step.details, step.testStrategy) : [];
  });
  return paragraphs(
    description,
    headed('Details', details),
    headed('Subtasks', listed(steps)),
    headed('How to test it', testStrategy),
  );
}
