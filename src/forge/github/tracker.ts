import { ForgeUnavailable, unlessHidden } from '../errors.js';
import type { Act, Issue, IssueEvent, Tracker } from '../tracker.js';
import { canWrite, tryWriting } from './access.js';
import { type Api, commentsOn, PAGE } from './api.js';

export function gitHubTracker(api: Api): Tracker {
  const { octokit, repo } = api;
  const { issues } = octokit;
  const named = (id: string) => ({ ...repo, issue_number: Number(id) });
  return {
    prefix: 'GH',
    path: `${repo.owner}/${repo.repo}`,
    canWrite: (login) => canWrite(api, login),
    tryWriting: () => tryWriting(api, 'issues'),
    issue: async (id) => issueOf((await issues.get(named(id))).data),
    async openIssues(label) {
      const query = { ...repo, ...PAGE, labels: label, state: 'open', sort: 'created', direction: 'asc' } as const;
      return (await octokit.paginate(issues.listForRepo, query)).map(issueOf);
    },
    async history(id) {
      return (await octokit.paginate(issues.listEvents, { ...named(id), ...PAGE })).flatMap((it): IssueEvent[] => {
        const act = { id: String(it.id), by: it.actor?.login, at: it.created_at };
        if (it.event === 'labeled' && 'label' in it) return [{ ...act, kind: 'labelled', label: it.label.name }];
        return it.event === 'renamed' ? [{ ...act, kind: 'renamed' }] : [];
      });
    },
    edits: (id) => editsOf(api, Number(id)),
    comments: (id) => commentsOn(api, id),
    addComment: async (id, body) => String((await issues.createComment({ ...named(id), body })).data.id),
    async editComment(_, comment, body) {
      await issues.updateComment({ ...repo, comment_id: Number(comment), body });
    },
    addLabel: async (id, label) =>
      (await issues.addLabels({ ...named(id), labels: [label] })).data.map((it) => it.name),
    async removeLabel(id, name) {
      await issues.removeLabel({ ...named(id), name });
    },
  };
}

const issueOf = (issue: Awaited<ReturnType<Api['octokit']['issues']['get']>>['data']): Issue => ({
  id: String(issue.number),
  kind: issue.pull_request ? 'pull request' : 'issue',
  open: issue.state === 'open',
  title: issue.title,
  body: issue.body ?? '',
  labels: issue.labels.map((label) => (typeof label === 'string' ? label : (label.name ?? ''))),
  author: issue.user?.login,
  createdAt: issue.created_at,
  updatedAt: issue.updated_at,
});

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

async function editsOf({ octokit, repo, graphql }: Api, number: number): Promise<Act[] | undefined> {
  const request = { method: 'POST', url: graphql, query: EDITS, variables: { ...repo, number } } as const;
  type Reply = { data?: { repository: { issue: Edits | null } | null } | null; errors?: { type?: string }[] };
  const reply = (await unlessHidden(octokit.request<Reply>(request)))?.data;
  // GraphQL tells of its failures with a 200. Any but a refusal, such as a timeout or a rate limit, will pass.
  if (reply?.errors?.some(({ type }) => type !== 'FORBIDDEN' && type !== 'INSUFFICIENT_SCOPES')) {
    throw new ForgeUnavailable('GitHub', `it did not tell how issue ${number} was edited.`);
  }
  const found = reply?.errors ? undefined : reply?.data?.repository?.issue;
  if (!found) return undefined;
  const edits = [{ editedAt: found.lastEditedAt, editor: found.editor }, ...(found.userContentEdits?.nodes ?? [])];
  return edits.flatMap((edit) => (edit?.editedAt ? { by: edit.editor?.login, at: edit.editedAt } : []));
}
