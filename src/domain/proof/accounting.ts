// Who may change a test: a task that names its file, or whose own words every reviewer can quote for it, and a person.
import type { Review } from '../findings.js';
import { coveredBy } from '../globs.js';
import { plainPath, words } from '../judge/originals.js';
import type { Accepted } from '../spec.js';
import type { Loss } from './losses.js';

export interface Warrant {
  changesTests: string[];
  /** The texts that make up the task. */
  task: string[];
  reviews: Review[];
  accepted?: Pick<Accepted, 'by' | 'tests'>;
}

const SHORTEST_QUOTE = 8;

/** The losses that nothing accounts for. */
export function unaccounted(losses: Loss[], { changesTests, task, reviews, accepted }: Warrant): Loss[] {
  const isListed = coveredBy(changesTests);
  const vouchesFor = (file: string) => (review: Review) =>
    review.test_changes?.some((change) => plainPath(change.file) === file && isQuoteOf(task, change.task_quote));
  const isAllowed = (file: string) => isListed(file) || (reviews.length > 0 && reviews.every(vouchesFor(file)));
  const areAllowed = (files: string[]) => files.length > 0 && files.every(isAllowed);
  return losses.filter(
    ({ name, declaredIn, files }) => !accepted?.tests.includes(name) && !areAllowed(declaredIn) && !areAllowed(files),
  );
}

/** Who accounts for the losses, in sentences. Undefined if some are left. */
export function waiversOf(losses: Loss[], warrant: Warrant): string[] | undefined {
  const unlisted = unaccounted(losses, { ...warrant, reviews: [], accepted: undefined });
  const unaccepted = unaccounted(unlisted, { ...warrant, reviews: [] });
  if (unaccounted(unaccepted, warrant).length > 0) return undefined;
  return [
    unlisted.length < losses.length && 'The task calls for that, in its changes_tests.',
    unaccepted.length < unlisted.length && `${warrant.accepted?.by} has accepted that.`,
    unaccepted.length > 0 && 'The task calls for that, as the reviewers read it.',
  ].filter((sentence) => sentence !== false);
}

/** A word or a few letters can be found in any task, so a quote is at least two words, unless it is the whole text. */
export function isQuoteOf(texts: string[], quote: string): boolean {
  const bare = (text: string) => words(text.normalize().replaceAll('`', ''));
  const wanted = bare(quote).replace(/^["“](.*)["”]$/, '$1');
  const wordCount = [...new Intl.Segmenter('en', { granularity: 'word' }).segment(wanted)].filter(
    (part) => part.isWordLike,
  ).length;
  const isEnough = wordCount > 1 && wanted.length >= SHORTEST_QUOTE;
  return wanted !== '' && texts.map(bare).some((text) => text === wanted || (isEnough && text.includes(wanted)));
}

export const filesOf = (losses: Loss[]): string[] => [...new Set(losses.flatMap(({ files }) => files))];
