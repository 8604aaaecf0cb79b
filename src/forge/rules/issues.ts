import { invalidInput } from '../../domain/errors.js';
import type { TaskInput } from '../../domain/task.js';
import { unlessGone } from '../errors.js';
import type { Issue, Tracker } from '../tracker.js';

export const CONFIDENTIAL = 'is confidential, and commits and pull requests would quote it.';

export const taskIdOf = ({ prefix }: Tracker, issue: string): string => `${prefix}-${issue}`;

export function taskFrom(tracker: Tracker, { id, kind, title, body }: Issue): TaskInput & { id: string } {
  if (kind === 'pull request') throw invalidInput(`${tracker.path}#${id} is a pull request, not an issue.`);
  if (kind === 'confidential issue')
    throw invalidInput(`${tracker.path}#${id} ${CONFIDENTIAL} Write the task yourself.`);
  return { id: taskIdOf(tracker, id), title, prompt: `${title}\n\n${body}`.replaceAll('\r\n', '\n').trim() };
}

/** The task of an issue that a user has named. */
export async function issueTask(tracker: Tracker, id: string) {
  const issue = await unlessGone(tracker.issue(id));
  if (!issue) throw invalidInput(`There is no issue ${tracker.path}#${id}, or the token cannot see it.`);
  return taskFrom(tracker, issue);
}

export const isSameLabel = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const isOpenWith = ({ open, labels }: Issue, label: string): boolean =>
  open && labels.some((name) => isSameLabel(name, label));

export const byAge = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** The open ones, oldest first. */
export async function issuesLabelled(tracker: Tracker, label: string): Promise<Issue[]> {
  if (!label.trim()) throw invalidInput('The label is blank.');
  // Gitea lists every issue for a label that it does not know, and GitLab for the label "Any".
  const listed = (await tracker.openIssues(label)).filter((it) => it.kind !== 'pull request' && isOpenWith(it, label));
  // An issue shows up on two pages when another one is labelled between the requests.
  return [...new Map(listed.map((issue) => [issue.id, issue])).values()].sort((a, b) => byAge(a.id, b.id));
}

export const tasksLabelled = async (tracker: Tracker, label: string): Promise<TaskInput[]> =>
  (await issuesLabelled(tracker, label)).map((issue) => taskFrom(tracker, issue));
