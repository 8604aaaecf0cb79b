import type { Act, Issue, Tracker } from '../tracker.js';
import { CONFIDENTIAL, isSameLabel } from './issues.js';
import { canWrite } from './people.js';

/** The last time that an issue was given a label. By that, a person vouches for its text as it then stood. */
export interface Labelling {
  id: string;
  /** The labels that the issue has been given since. */
  since: string[];
  /** Why the text must not go to an agent, if it must not. It takes more requests, so it is found only on demand. */
  doubt(): Promise<string | undefined>;
}

/** `issue` must have been read before this call, so that any edit which its text holds is on record by now. */
export async function labellingOf(tracker: Tracker, issue: Issue, label: string): Promise<Labelling> {
  const events = await tracker.history(issue.id);
  const index = events.findLastIndex((it) => it.kind === 'labelled' && isSameLabel(it.label, label));
  const later = events.slice(index + 1);
  // After a label is renamed, no event may have its name. Then nobody has vouched for the text but its author.
  const labelled = events[index] ?? { id: 'none', by: issue.author, at: issue.createdAt };
  const renames = later.filter(({ kind }) => kind === 'renamed');
  return {
    id: labelled.id,
    since: later.flatMap((it) => (it.kind === 'labelled' ? it.label : [])),
    doubt: () => doubtOf(tracker, issue, labelled, renames),
  };
}

async function doubtOf(tracker: Tracker, issue: Issue, labelled: Act, renames: Act[]): Promise<string | undefined> {
  if (issue.kind === 'confidential issue') return `It ${CONFIDENTIAL}`;
  // An issue template adds its labels in the name of whoever opens the issue.
  if (!(await canWrite(tracker, labelled.by))) return 'It was labelled by someone without write access.';
  for (const { by } of renames) {
    if (!(await canWrite(tracker, by)))
      return 'Its title was changed after it was labelled, by someone without write access.';
  }
  // Only its author, and the project's own people, can edit a body.
  if (await canWrite(tracker, issue.author)) return undefined;

  const edits = await tracker.edits(issue.id);
  const labelledAt = Date.parse(labelled.at);
  if (!edits) {
    const untouched = Date.parse(issue.updatedAt) <= labelledAt;
    return untouched ? undefined : 'It has changed since it was labelled, and the token cannot see how.';
  }
  // Times may be in whole seconds, so an edit in the same second may have come after.
  for (const { by } of edits.filter(({ at }) => Date.parse(at) >= labelledAt)) {
    if (!(await canWrite(tracker, by))) return 'It was edited after it was labelled, by someone without write access.';
  }
  return undefined;
}
