import { ForgeError, RateLimited } from '../errors.js';
import type { Act, Issue, IssueEvent, Tracker } from '../tracker.js';
import { canWrite, tryWriting } from './access.js';
import { type Api, authorOf, commentsOn, type Said, type Written } from './api.js';

type Label = { id: number; name: string };

interface Listed extends Written {
  id: number;
  number: number;
  state: string;
  title: string;
  body: string;
  labels: Label[] | null;
  pull_request?: object | null;
  created_at: string;
  updated_at: string;
}

/** Of the type "label", its `body` is "1" if that was added. */
type Happening = Said & { type: string; label: Label | null; created_at: string };

export function giteaTracker(api: Api): Tracker {
  const addLabel = async (id: string, name: string) =>
    (await api.send<Label[]>('POST', `issues/${id}/labels`, { labels: [name] })).map((label) => label.name);
  return {
    prefix: 'GT',
    path: api.location.path,
    canWrite: (login) => canWrite(api, login),
    tryWriting: () => tryWriting(api, 'issues'),
    issue: async (id) => issueOf(await api.get<Listed>(`issues/${id}`)),
    openIssues: async (labels) =>
      (await api.list<Listed>('issues', { state: 'open', type: 'issues', labels })).map(issueOf),
    async history(id) {
      return (await api.list<Happening>(`issues/${id}/timeline`)).flatMap((it): IssueEvent[] => {
        const act = { id: String(it.id), by: authorOf(it)?.login, at: it.created_at };
        if (it.type === 'label' && it.body && it.label) return [{ ...act, kind: 'labelled', label: it.label.name }];
        return it.type === 'change_title' ? [{ ...act, kind: 'renamed' }] : [];
      });
    },
    edits: (id) => editsOf(api, id),
    comments: (id) => commentsOn(api, id),
    addComment: async (id, body) => String((await api.send<Said>('POST', `issues/${id}/comments`, { body })).id),
    editComment: (_, comment, body) => api.send('PATCH', `issues/comments/${comment}`, { body }),
    async addLabel(id, name) {
      // Gitea passes over a name that it does not know.
      const labels = await addLabel(id, name);
      if (labels.includes(name)) return labels;
      await api.send('POST', 'labels', { name, color: '#ededed' });
      return addLabel(id, name);
    },
    async removeLabel(id, name) {
      const given = (await api.get<Label[]>(`issues/${id}/labels`)).filter((label) => label.name === name);
      for (const label of given) await api.send('DELETE', `issues/${id}/labels/${label.id}`);
    },
  };
}

const issueOf = (issue: Listed): Issue => ({
  id: String(issue.number),
  kind: issue.pull_request ? 'pull request' : 'issue',
  open: issue.state === 'open',
  title: issue.title,
  body: issue.body,
  labels: (issue.labels ?? []).map(({ name }) => name),
  author: authorOf(issue)?.login,
  createdAt: issue.created_at,
  updatedAt: issue.updated_at,
});

/** The API has no record of edits. A public issue's page does ask whether there were any, and 0 stands for its body. */
async function editsOf({ connection, location }: Api, id: string): Promise<Act[] | undefined> {
  const url = `${location.root}/${location.path}/issues/${id}/content-history/overview`;
  type Overview = { editedHistoryCountMap?: Record<string, number> };
  const { body } = await connection.request<Overview | undefined>('GET', url).catch((error) => {
    // Something in front of the server may answer for its pages, in any way.
    if (error instanceof ForgeError && !(error instanceof RateLimited)) return { body: undefined };
    throw error;
  });
  return body?.editedHistoryCountMap && !body.editedHistoryCountMap[0] ? [] : undefined;
}
