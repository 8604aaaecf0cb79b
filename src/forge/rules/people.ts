import type { Person, Project } from '../people.js';

const writers = new WeakMap<Project, Map<string, Promise<boolean>>>();

/** Whether someone has write access. Anyone can comment on a public repository, so nobody else is obeyed. */
export function canWrite(project: Project, login: string | undefined): Promise<boolean> {
  if (!login) return Promise.resolve(false);
  const asked = writers.get(project) ?? new Map<string, Promise<boolean>>();
  const answer = asked.get(login) ?? project.canWrite(login);
  writers.set(project, asked.set(login, answer));
  return answer;
}

/** The same, or named in `listenTo`. */
export const isHeard = async (project: Project, person: Person | undefined, listenTo: string[]): Promise<boolean> =>
  isAmong(listenTo, person) || canWrite(project, person?.login);

export function isAmong(logins: string[], person: Person | undefined): boolean {
  const names = [person?.login, person?.alias].map((name) => name?.toLowerCase());
  return logins.some((login) => names.includes(login.replace(/^@/, '').toLowerCase()));
}

/** One request at a time, as GitHub asks of its clients. */
export async function keep<T>(items: T[], wanted: (item: T) => Promise<boolean>): Promise<T[]> {
  const kept = [];
  for (const item of items) if (await wanted(item)) kept.push(item);
  return kept;
}
