import type { Run } from './run.js';
import { clip } from './text.js';

const MOST_ITEMS = 30;
const LONGEST_TEXT = 2000;
/** An operator can answer only what they can read. */
const LONGEST_QUESTION = 8000;

/** A run cut to a size that suits Temporal's history, with what an operator looks for first. Its folder has the whole. */
export const abridged = ({ outcome, task, ...rest }: Run): Run =>
  JSON.parse(JSON.stringify({ outcome, task, ...rest }), (field, value) => {
    if (Array.isArray(value)) return value.slice(0, field === 'failing' || field === 'provenance' ? 5 : MOST_ITEMS);
    const isQuestion = outcome?.reason === 'needs_input' && value === outcome.message;
    return typeof value === 'string' ? clip(value, isQuestion ? LONGEST_QUESTION : LONGEST_TEXT) : value;
  });
