import * as z from 'zod';
import { some } from '../../domain/text.js';
import { invalid, quoted, suggestion } from '../validate.js';
import { isTable, JsonFile, looseId, looseList, looseText } from './json.js';
import { headed, listed, type PlanEntry, paragraphs, type Reader } from './plan.js';

const MAIN_TAG = 'master';

const STATES: Record<string, PlanEntry['state']> = {
  done: 'finished',
  completed: 'finished',
  cancelled: 'dropped',
  deferred: 'deferred',
};

const Step = z.object({
  title: z.string('must be text.'),
  description: looseText,
  details: looseText,
  testStrategy: looseText,
  status: looseText.transform((status) => STATES[status?.toLowerCase() ?? ''] ?? 'open'),
});
const Item = Step.extend({ id: looseId, dependencies: looseList(looseId), subtasks: looseList(Step) });

const holdsList = (value: unknown): value is { tasks: unknown[] } => isTable(value) && Array.isArray(value.tasks);

/** Gaffer's own boards have a "tasks" list too, whose items have a prompt and no status. */
const isTheirs = (item: unknown): boolean =>
  isTable(item) &&
  !('prompt' in item) &&
  'title' in item &&
  ['status', 'details', 'subtasks'].some((key) => key in item);

/** Task Master's tasks.json: one list, or a list for each tag. */
export const readTaskMaster: Reader = (source) => {
  const { file } = source;
  const json = new JsonFile(source);
  const tagged = !holdsList(json.value);
  const lists = Object.entries(tagged ? json.value : { [MAIN_TAG]: json.value }).filter(([, it]) => holdsList(it));
  if (!lists.some(([, list]) => holdsList(list) && list.tasks.some(isTheirs))) return undefined;

  const tags = lists.map(([name]) => name);
  const tag = chooseTag(file, tags, source.tag);
  const path = tagged ? [tag, 'tasks'] : ['tasks'];
  // Every tag counts from 1, and an id has one live run in a repository.
  const named = (id: string) => (tag === MAIN_TAG ? id : `${tag}-${id}`);
  const entries = json.read(path, z.array(Item)).map(
    (item, index): PlanEntry => ({
      id: named(item.id),
      title: item.title,
      body: bodyOf(item),
      // "3.2" is a subtask, which is done with task 3.
      needs: item.dependencies.map((id) => named(id.replace(/\..*/, ''))),
      state: item.status,
      file,
      finish: () => [json.set([...path, index], 'status', 'done')],
    }),
  );
  const others = source.tag === undefined ? tags.filter((other) => other !== tag) : [];
  const notes = others.length > 0 ? [`Its tag "${tag}" was read. --tag chooses another: ${some(others)}.`] : [];
  return { format: 'Task Master', entries, notes };
};

function chooseTag(file: string, tags: string[], given?: string): string {
  const tag = given ?? (tags.length === 1 ? tags[0] : MAIN_TAG);
  if (tag !== undefined && tags.includes(tag)) return tag;
  const problem =
    given === undefined
      ? `it has several tags, and none is "${MAIN_TAG}".`
      : `it has no tag ${quoted(given)}.${suggestion(given, tags)}`;
  throw invalid(file, `${problem} Choose one with --tag: ${some(tags.map(quoted), 20)}.`);
}

function bodyOf({ description, details, testStrategy, subtasks }: z.infer<typeof Item>): string {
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
