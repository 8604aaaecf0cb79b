import { existsSync, readFileSync, statSync } from 'node:fs';
import { link, mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import { bullets } from '../../agents/prompts/template.js';
import { taskFilesIn } from '../../config/board.js';
import { titleOf } from '../../config/task-naming.js';
import { forIssue, issueOf } from '../../domain/plan.js';
import type { Task } from '../../domain/task.js';
import { some } from '../../domain/text.js';
import { nearestExisting } from '../../files/records.js';
import type { SoundPlan } from './examine.js';

/** A board passes over its README, so the goal can lie beside the tasks. */
const GOAL_FILE = 'README.md';

export const fileOf = ({ id }: Task): string => `${id}.md`;

/** A goal's id, without its hash if the words before that are the whole goal. So no two goals share a folder. */
export function folderNameOf({ id, prompt }: Task): string {
  const words = id.replace(/-[0-9a-f]{8}$/, '');
  return words === prompt.trim().toLowerCase().replace(/\.$/, '').replaceAll(' ', '-') ? words : id;
}

/** The plan's files, by name. The goal comes first, since the tasks refer to it. */
export function filesOf(goal: Task, guidance: string[], { tasks, questions }: SoundPlan): Map<string, string> {
  const issues = goal.keywords.flatMap((id) => issueOf(id) ?? []).map(forIssue);
  const heading = titleOf(goal.prompt) === goal.title && issues.length === 0 ? [] : [`# ${goal.title}`, ...issues];
  const added = guidance.length > 0 ? ['## Added later', bullets(guidance)] : [];
  const open = questions.length > 0 ? ['## Open questions', bullets(questions)] : [];
  const readme = `${[...heading, goal.prompt, ...added, ...open].join('\n\n')}\n`;
  return new Map([[GOAL_FILE, readme], ...tasks.map((task) => [fileOf(task), textOf(task)] as const)]);
}

function textOf(task: Task): string {
  const { id, title, needs, paths, changes_tests, regression_test, prompt } = task;
  const { files, symbols } = task.done_when;
  const any = (items: string[]) => (items.length > 0 ? items : undefined);
  const done_when = any([...files, ...symbols]) && { files: any(files), symbols: any(symbols) };
  const keys = {
    id,
    title,
    needs: any(needs),
    paths,
    changes_tests,
    regression_test,
    done_when,
    background_file: GOAL_FILE,
  };
  return `---\n${stringify(keys, { lineWidth: 0 })}---\n${prompt}\n`;
}

/** Why a plan cannot go into `dir`, if it cannot. Files that hold just what `ours` has are from a write cut short. */
export async function obstacleIn(dir: string, ours = new Map<string, string>()): Promise<string | undefined> {
  const nearest = nearestExisting(dir);
  if (!statSync(nearest).isDirectory()) return `${nearest} is not a folder.`;
  if (nearest !== dir) return undefined;
  // Tasks that are there already would become part of the board.
  const names = new Set([GOAL_FILE, ...ours.keys(), ...(await taskFilesIn(dir)).map((file) => basename(file))]);
  const isOurs = (name: string, path = join(dir, name)) =>
    statSync(path).isFile() && readFileSync(path, 'utf8') === ours.get(name);
  const taken = [...names].filter((name) => existsSync(join(dir, name)) && !isOurs(name));
  return taken.length > 0 ? `${dir} already holds ${some(taken)}.` : undefined;
}

/** Each file appears whole, by a link, which never replaces one. */
export async function writeFiles(dir: string, files: Map<string, string>): Promise<void> {
  await mkdir(dir, { recursive: true });
  const draft = join(dir, '.gaffer-draft');
  for (const [name, text] of files) {
    await rm(draft, { force: true });
    if (existsSync(join(dir, name))) continue;
    await writeFile(draft, text, { flush: true });
    await link(draft, join(dir, name));
  }
  await rm(draft, { force: true });
}
