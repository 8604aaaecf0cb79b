import type { IssueSchema } from '@gitbeaker/rest';
import type { Issue, IssueEvent, Tracker } from '../tracker.js';
import { canWrite, tryWriting } from './access.js';
import { type Api, type Note, PAGE, remarkOf, withoutQuickActions } from './api.js';

export function gitLabTracker(api: Api): Tracker {
  const { project: projectId } = api;
  const { Issues, IssueNotes, IssueLabelEvents } = api.gitlab;
  const notesOn = async (id: string) =>
    (await IssueNotes.all(projectId, Number(id), { ...PAGE, sort: 'asc', orderBy: 'created_at' })) as Note[];
  /** GitLab's own notes are its only record of edits. */
  const recorded = async (id: string, words: RegExp) =>
    (await notesOn(id))
      .filter(({ system, body }) => system && words.test(body))
      .map((note) => ({ id: String(note.id), by: note.author.username, at: note.created_at }));

  return {
    prefix: 'GL',
    path: projectId,
    canWrite: (login) => canWrite(api, login),
    tryWriting: () => tryWriting(api, 'issues'),
    issue: async (id) => issueOf(await Issues.show(Number(id), { projectId })),
    openIssues: async (labels) => (await Issues.all({ ...PAGE, projectId, state: 'opened', labels })).map(issueOf),
    async history(id) {
      const labellings = (await IssueLabelEvents.all(projectId, Number(id), PAGE))
        .filter(({ action, label }) => action === 'add' && label)
        .map(
          (it): IssueEvent => ({
            id: String(it.id),
            by: it.user?.username,
            at: it.created_at,
            kind: 'labelled',
            label: it.label.name,
          }),
        );
      const renames = (await recorded(id, /^(<p>)?changed title/)).map(
        (act): IssueEvent => ({ ...act, kind: 'renamed' }),
      );
      return [...labellings, ...renames].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    },
    edits: (id) => recorded(id, /^changed the description/),
    comments: async (id) =>
      (await notesOn(id)).filter(({ system }) => !system).map((note) => remarkOf(note, `${api.site}/-/issues/${id}`)),
    addComment: async (id, body) =>
      String((await IssueNotes.create(projectId, Number(id), withoutQuickActions(body))).id),
    async editComment(id, comment, body) {
      await IssueNotes.edit(projectId, Number(id), Number(comment), { body: withoutQuickActions(body) });
    },
    addLabel: async (id, addLabels) => issueOf(await Issues.edit(projectId, Number(id), { addLabels })).labels,
    async removeLabel(id, removeLabels) {
      await Issues.edit(projectId, Number(id), { removeLabels });
    },
  };
}

const issueOf = (issue: IssueSchema): Issue => ({
  id: String(issue.iid),
  kind: issue.confidential ? 'confidential issue' : 'issue',
  open: issue.state === 'opened',
  title: issue.title,
  body: issue.description ?? '',
  labels: issue.labels.map((label) => (typeof label === 'string' ? label : label.name)),
  author: issue.imported ? undefined : issue.author?.username,
  createdAt: issue.created_at,
  updatedAt: issue.updated_at,
});
