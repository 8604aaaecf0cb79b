// Other tools' plans. Each reader gives entries, which become Gaffer's tasks.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import type { Task } from '../../domain/task.js';
import { some } from '../../domain/text.js';
import { frontMatterOf } from '../front-matter.js';
import { readText } from '../text-file.js';
import { invalid, quoted, suggestion } from '../validate.js';
import { isBacklogTask, readBacklog } from './backlog.js';
import type { PlanFile } from './plan.js';
import { recognise } from './recognise.js';
import { backgroundOf, COMPANIONS, tasksOf } from './tasks.js';

type Loaded = Awaited<ReturnType<typeof tasksOf>>;

/** Where Task Master, Ralph and beads keep their one file, from the folder that a user would name. */
const DATA_FILES = ['tasks.json', 'tasks/tasks.json', 'prd.json', 'issues.jsonl'];

export async function planInFile(source: PlanFile): Promise<Loaded | undefined> {
  const plan = recognise(source);
  return plan && tasksOf(plan, source.file);
}

/** The plan of a folder that is another tool's. `files` are those that Gaffer's own format would take for tasks. */
export async function planInFolder(folder: string, files: PlanFile[], tag?: string): Promise<Loaded | undefined> {
  if (files.some(isBacklogTask)) {
    const isTask = ({ text }: PlanFile) => frontMatterOf(text).bodyStart > 0;
    const others = files.filter((file) => !isTask(file)).map(({ file }) => basename(file));
    const notes = others.length > 0 ? [`Passed over, for want of front matter: ${some(others)}.`] : [];
    return tasksOf({ ...readBacklog(files.filter(isTask)), notes }, folder);
  }
  const named = (name: string) => files.find(({ file }) => basename(file) === name);
  const list = named('tasks.md');
  if (list && (files.length === 1 || COMPANIONS.some(named))) {
    const plan = recognise(list);
    // Alone in its folder, a checklist is one of Gaffer's own tasks, with its steps.
    if (plan && (files.length > 1 || plan.format !== 'checklist')) return tasksOf(plan, list.file);
  }
  // These tools keep their settings, their agents' prompts and copies of their tasks beside the plan.
  const isTheirs = ({ file }: PlanFile) => /^(config|task_\d+.*|prompt|claude|agents)\.\w+$/i.test(basename(file));
  if (!/\/\.(beads|taskmaster)(\/tasks)?$/.test(resolve(folder)) && !files.every(isTheirs)) return undefined;
  const file = DATA_FILES.map((name) => join(folder, name)).find((path) => existsSync(path));
  return file ? planInFile({ file, text: await readText(file, LIMITS.boardBytes), tag }) : undefined;
}

/** The one task that `gaffer run -f` takes from a plan. Nothing if the file is to be read as a task of Gaffer's own. */
export async function taskInPlan(
  source: PlanFile,
  id: string | undefined,
  asOwn: (text: string, file: string) => Promise<Task>,
): Promise<Task | undefined> {
  const { file, text } = source;
  const plan = recognise(source);
  if (!plan) return undefined;
  const isProse = !['Backlog.md', 'Task Master', 'Ralph', 'beads'].includes(plan.format);
  if (isProse && !plan.entries.some((entry) => entry.id === id)) {
    // Any Markdown file is one task, and so is a whole plan. Only spec-kit's front matter is not held against it.
    const { keys, bodyStart } = frontMatterOf(text);
    if (plan.format === 'checklist' || keys.some((key) => key !== 'description')) return undefined;
    const background = await backgroundOf({ ...plan, background: '' }, file);
    return { ...(await asOwn(text.slice(bodyStart), file)), ...(background && { background }) };
  }

  const tasks = [...(await tasksOf(plan, file)).tasks.keys()];
  const open = tasks.filter(({ finished }) => !finished);
  const [only] = tasks.length === 1 ? tasks : open.length === 1 && id === undefined ? open : [];
  const chosen = tasks.find((task) => task.id === id) ?? only;
  if (chosen) return chosen;
  if (tasks.length === 0) throw invalid(file, 'all that it holds is cancelled or put off.');
  const ids = (open.length > 0 ? open : tasks).map((task) => task.id);
  const problem =
    id === undefined
      ? `this ${plan.format} plan has ${open.length} tasks to do.`
      : `it has no task ${quoted(id)}.${suggestion(id, ids)}`;
  throw invalid(file, `${problem} Give it to "gaffer board", or choose one with --id: ${some(ids.map(quoted), 10)}.`);
}
