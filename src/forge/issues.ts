import { invalidInput } from '../domain/errors.js';
import type { TaskInput } from '../domain/task.js';
import { type Api, PAGE } from './api.js';
import { refusedWith } from './errors.js';

/** An open issue, as a list shows it. */
export interface Issue {
  number: number;
  task: TaskInput;
  /** Undefined once the account is deleted. */
  author: string | undefined;
  createdAt: string;
  /** Moves with every edit, comment and label. */
  updatedAt: string;
}

export async function issue({ octokit, repo }: Api, number: number): Promise<TaskInput> {
  const name = `${repo.owner}/${repo.repo}#${number}`;
  const { data } = await octokit.issues.get({ ...repo, issue_number: number }).catch((error) => {
    if (!refusedWith(error, 404, 410)) throw error;
    throw invalidInput(`There is no issue ${name}, or the token cannot see it.`);
  });
  if (data.pull_request) throw invalidInput(`${name} is a pull request, not an issue.`);
  return taskOf(data);
}

/** The open ones, oldest first. */
export async function issuesLabelled({ octokit, repo }: Api, label: string): Promise<Issue[]> {
  // To GitHub, an empty filter means every issue.
  if (!label.trim()) throw invalidInput('The label is blank.');
  const query = { ...repo, ...PAGE, labels: label, state: 'open', sort: 'created', direction: 'asc' } as const;
  const listed = await octokit.paginate(octokit.issues.listForRepo, query);
  // An issue shows up on two pages when an older one is labelled between the requests.
  const issues = new Map(listed.filter((entry) => !entry.pull_request).map((entry) => [entry.number, entry]));
  return [...issues.values()].map((entry) => ({
    number: entry.number,
    task: taskOf(entry),
    author: entry.user?.login,
    createdAt: entry.created_at,
    updatedAt: entry.updated_at,
  }));
}

const taskOf = ({ number, title, body }: { number: number; title: string; body?: string | null }): TaskInput => ({
  id: `GH-${number}`,
  title,
  prompt: `${title}\n\n${body ?? ''}`.replaceAll('\r\n', '\n').trim(),
});
