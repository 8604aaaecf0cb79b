// GitLab has no reviews, only notes: some are in threads, and some are its own record of a verdict.
import { ForgeRefusal } from '../errors.js';
import type { Discussion, NewReview, Review } from '../forge.js';
import { type Api, type Note, PAGE, remarkOf, withoutQuickActions } from './api.js';

const VERDICTS: Record<string, Review['verdict']> = {
  'requested changes': 'changes',
  'approved this merge request': 'approval',
  'left review comments': 'comment',
};

/** A review's summary is a note of its own, which is made together with the verdict's. */
const TOGETHER_MS = 10_000;

const pageOf = ({ site }: Api, id: string) => `${site}/-/merge_requests/${id}`;

export async function discussionOf(api: Api, id: string): Promise<Discussion> {
  const { gitlab, project } = api;
  const threads = await gitlab.MergeRequestDiscussions.all(project, id, PAGE);
  const notes = threads.flatMap((thread) => (thread.notes ?? []) as Note[]).sort((a, b) => a.id - b.id);
  const said = notes.filter(({ system }) => !system);
  const plain = said.filter(({ type }) => !type);
  const remark = (note: Note) => remarkOf(note, pageOf(api, id));

  const isWithdrawn = ({ id, author }: Note) =>
    notes.some(
      (it) => it.id > id && it.system && it.body.startsWith('unapproved') && it.author.username === author.username,
    );
  const verdicts = notes.filter((note) => note.system && Object.hasOwn(VERDICTS, note.body));
  const versions = verdicts.length > 0 ? await versionsOf(api, id) : [];
  const summaries = verdicts.map((verdict) => plain.findLast((note) => cameTogether(note, verdict)));
  const reviews = verdicts.map((note, index): Review => {
    const verdict = VERDICTS[note.body] ?? 'comment';
    const version = versions.find(({ created_at }) => Date.parse(created_at) <= Date.parse(note.created_at));
    return {
      ...remark(note),
      body: summaries[index]?.body ?? '',
      verdict: verdict === 'approval' && isWithdrawn(note) ? 'dismissed' : verdict,
      commit: version?.head_commit_sha ?? null,
      submittedAt: note.created_at,
    };
  });

  const comments = said
    .filter(({ type }) => type)
    .map((note) => {
      const { new_path, old_path, new_line, old_line } = note.position ?? {};
      return { ...remark(note), file: new_path ?? old_path, line: new_line ?? old_line };
    });
  return { reviews, comments, conversation: plain.filter((note) => !summaries.includes(note)).map(remark) };
}

const cameTogether = (a: Note, b: Note): boolean =>
  a.author.username === b.author.username &&
  Math.abs(Date.parse(a.created_at) - Date.parse(b.created_at)) < TOGETHER_MS;

/** One for each push, newest first. */
const versionsOf = ({ gitlab, project }: Api, id: string) => gitlab.MergeRequests.allDiffVersions(project, Number(id));

export async function postReview(api: Api, id: string, review: NewReview): Promise<string> {
  if (review.comments.length > 0) await postOnLines(api, id, review);
  const { id: note } = await api.gitlab.MergeRequestNotes.create(
    api.project,
    Number(id),
    withoutQuickActions(review.body),
  );
  return `${pageOf(api, id)}#note_${note}`;
}

async function postOnLines(api: Api, id: string, { commit, comments }: NewReview): Promise<void> {
  const version = (await versionsOf(api, id)).find(({ head_commit_sha }) => head_commit_sha === commit);
  if (!version) throw new ForgeRefusal(422, `GitLab has no diff for ${commit}.`);
  const { diffs } = await api.gitlab.MergeRequests.showDiffVersion(api.project, Number(id), version.id);
  const commits = { base_sha: version.base_commit_sha, start_sha: version.start_commit_sha, head_sha: commit };
  for (const { path, line, body } of comments) {
    const { old_path = path, diff = '' } = diffs.find(({ new_path }) => new_path === path) ?? {};
    const place = { old_path, new_path: path, old_line: oldLineOf(diff, line), new_line: line };
    const thread = { body: withoutQuickActions(body), position: { position_type: 'text', ...commits, ...place } };
    const threads = `projects/${encodeURIComponent(api.project)}/merge_requests/${id}/discussions`;
    await api.request('POST', threads, { body: JSON.stringify(thread) });
  }
}

/** GitLab wants both numbers of a line that has not changed, and only the new one of a line that was added. */
function oldLineOf(diff: string, line: number): number | undefined {
  let [before, after] = [0, 0];
  for (const text of diff.split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (text.startsWith(' ') && after === line) return before;
    if (/^[ -]/.test(text)) before++;
    if (/^[ +]/.test(text)) after++;
  }
  return undefined;
}
