import { type Api, PAGE } from './api.js';
import { GitHubUnavailable, unlessHidden } from './errors.js';
import type { Issue } from './issues.js';
import { canWrite } from './people.js';

/** The last time that an issue was given a label. By that, a person vouches for its text as it then stood. */
export interface Labelling {
  id: string;
  /** The labels that the issue has been given since. */
  since: string[];
  /** Why the text must not go to an agent, if it must not. It takes more requests, so it is found only on demand. */
  doubt(): Promise<string | undefined>;
}

interface Act {
  by: string | undefined;
  at: string;
}

/** The REST API does not tell when an issue's body was edited, or by whom. */
const EDITS = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    issue(number: $number) {
      lastEditedAt
      editor { login }
      userContentEdits(first: 100) { nodes { editedAt editor { login } } }
    }
  }
}`;

type Editor = { login: string } | null;
interface Edits {
  lastEditedAt: string | null;
  editor: Editor;
  userContentEdits: { nodes: ({ editedAt: string; editor: Editor } | null)[] | null } | null;
}

/** `issue` must have been read before this call, so that any edit which its text holds is on record by now. */
export async function labellingOf(api: Api, issue: Issue, label: string): Promise<Labelling> {
  const query = { ...api.repo, ...PAGE, issue_number: issue.number };
  const events = (await api.octokit.paginate(api.octokit.issues.listEvents, query)).map((it) => ({
    id: String(it.id),
    kind: it.event,
    by: it.actor?.login,
    at: it.created_at,
    label: it.event === 'labeled' && 'label' in it ? it.label.name : '',
  }));
  const index = events.findLastIndex((it) => it.label.toLowerCase() === label.toLowerCase());
  const later = events.slice(index + 1);
  // After a label is renamed, no event has its name. Then nobody has vouched for the text but its author.
  const labelled = events[index] ?? { id: 'none', by: issue.author, at: issue.createdAt };
  const renames = later.filter(({ kind }) => kind === 'renamed');
  return {
    id: labelled.id,
    since: later.flatMap((it) => it.label || []),
    doubt: () => doubtOf(api, issue, labelled, renames),
  };
}

async function doubtOf(api: Api, issue: Issue, labelled: Act, renames: Act[]): Promise<string | undefined> {
  // An issue template adds its labels in the name of whoever opens the issue.
  if (!(await canWrite(api, labelled.by))) return 'It was labelled by someone without write access.';
  for (const { by } of renames) {
    if (!(await canWrite(api, by)))
      return 'Its title was changed after it was labelled, by someone without write access.';
  }
  // Only its author, and people with write access, can edit a body.
  if (await canWrite(api, issue.author)) return undefined;

  const edits = await editsOf(api, issue.number);
  const labelledAt = Date.parse(labelled.at);
  if (!edits) {
    const untouched = Date.parse(issue.updatedAt) <= labelledAt;
    return untouched ? undefined : 'It has changed since it was labelled, and the token cannot see how.';
  }
  // Times are in whole seconds, so an edit in the same second may have come after.
  for (const { by } of edits.filter(({ at }) => Date.parse(at) >= labelledAt)) {
    if (!(await canWrite(api, by))) return 'It was edited after it was labelled, by someone without write access.';
  }
  return undefined;
}

/** Undefined if GitHub will not tell. */
async function editsOf({ octokit, repo, graphql }: Api, number: number): Promise<Act[] | undefined> {
  const request = { method: 'POST', url: graphql, query: EDITS, variables: { ...repo, number } } as const;
  type Reply = { data?: { repository: { issue: Edits | null } | null } | null; errors?: { type?: string }[] };
  const reply = (await unlessHidden(octokit.request<Reply>(request)))?.data;
  // GraphQL tells of its failures with a 200. Any but a refusal, such as a timeout or a rate limit, will pass.
  if (reply?.errors?.some(({ type }) => type !== 'FORBIDDEN' && type !== 'INSUFFICIENT_SCOPES')) {
    throw new GitHubUnavailable(`it did not tell how issue ${number} was edited.`);
  }
  const found = reply?.errors ? undefined : reply?.data?.repository?.issue;
  if (!found) return undefined;
  const edits = [{ editedAt: found.lastEditedAt, editor: found.editor }, ...(found.userContentEdits?.nodes ?? [])];
  return edits.flatMap((edit) => (edit?.editedAt ? { by: edit.editor?.login, at: edit.editedAt } : []));
}
