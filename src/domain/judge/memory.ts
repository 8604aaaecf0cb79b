// Review that remembers: a blocker stands until the change has changed and no reviewer upholds it.
import { type Finding, isActiveBlocker, type Judgement } from '../findings.js';
import { plainPath, words } from './originals.js';

export type Blocker = Finding & { id: string };

/** What a later review needs of an earlier one. */
export type Remembered = Pick<Judgement, 'findings' | 'subject' | 'panel'>;

/** Version 0.1 stored its blockers without ids. */
const blockersOf = ({ findings }: Remembered): Blocker[] =>
  findings.filter(isActiveBlocker).map((finding, index) => ({ id: `B${index + 1}`, ...finding }));

/** The blockers that were found in exactly this change. */
const unanswered = (earlier: Remembered[], subject: string): Blocker[] =>
  earlier.filter((judgement) => judgement.subject === subject).flatMap(blockersOf);

/** The blockers to rule on: the last review's, and those of any that saw the same change. `earlier` is oldest first. */
export function openBlockers(earlier: Remembered[], subject: string): Blocker[] {
  const all = [...earlier.slice(-1).flatMap(blockersOf), ...unanswered(earlier, subject)];
  return [...new Map(all.map((blocker) => [blocker.id, blocker])).values()];
}

/** Adds the earlier blockers that stand to a round's own judgement, and gives each new one an id. */
export function remember(judgement: Judgement, earlier: Remembered[], subject: string): Judgement {
  const open = openBlockers(earlier, subject);
  let last = Math.max(0, ...earlier.flatMap(blockersOf).map(({ id }) => Number(id.slice(1))));
  const findings = judgement.findings.map((finding): Finding => {
    if (!isActiveBlocker(finding)) return finding;
    const again = open.findIndex((blocker) => isSame(blocker, finding));
    return { id: (again === -1 ? undefined : open.splice(again, 1)[0]?.id) ?? `B${++last}`, ...finding };
  });

  const upheld = judgement.reviews.flatMap((review) => review.earlier ?? []).filter(({ resolved }) => !resolved);
  const stands = new Set([...upheld, ...unanswered(earlier, subject)].map(({ id }) => id));
  const carried = open.filter(({ id }) => stands.has(id)).map((blocker): Finding => ({ ...blocker, carried: true }));
  return { ...judgement, findings: [...findings, ...carried], subject };
}

const isSame = (one: Finding, other: Finding): boolean =>
  plainPath(one.file) === plainPath(other.file) && words(one.description) === words(other.description);
