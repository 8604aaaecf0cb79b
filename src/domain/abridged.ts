import type { Run } from './run.js';
import { clip } from './text.js';

const MOST_ITEMS = 30;
const LONGEST_TEXT = 2000;

/** A run cut to a size that suits Temporal's history, with what an operator looks for first. Its folder has the whole. */
export const abridged = ({ outcome, task, ...rest }: Run): Run =>
  JSON.parse(JSON.stringify({ outcome, task, ...rest }), (field, value) => {
    if (Array.isArray(value)) return value.slice(0, field === 'failing' || field === 'provenance' ? 5 : MOST_ITEMS);
    return typeof value === 'string' ? clip(value, LONGEST_TEXT) : value;
  });
