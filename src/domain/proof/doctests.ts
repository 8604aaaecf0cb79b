// The examples in Rust's documentation comments are tests too.
import type { Graft } from './manifests.js';

/** A documentation comment, and the name of the item below it. */
const COMMENT =
  /(?:^[ \t]*\/\/[/!].*\r?\n)+(?=(?:[^{;]*?\b(?:fn|struct|enum|trait|mod|type|static|macro_rules!)\s+(\w+))?)/gm;

const examplesIn = (comment: string): string[] =>
  (comment.match(/```.*?```/gs) ?? []).map((example) => example.replace(/\s*\/\/[/!]|\s/g, ''));

const itemOf = (comment: string, name = ''): string => (comment.trimStart().startsWith('//!') ? '!' : name);

/** An item gets the other side's comment where that has an example which `code` has nowhere. */
export const graftDoctests: Graft = (code, tests) => {
  const kept = new Set([...code.matchAll(COMMENT)].flatMap(([comment]) => examplesIn(comment)));
  const known = new Set([...tests.matchAll(COMMENT)].flatMap(([comment]) => examplesIn(comment)));
  const wanted = [...tests.matchAll(COMMENT)].filter(([comment]) => !examplesIn(comment).every((one) => kept.has(one)));
  return code.replace(COMMENT, (comment: string, name?: string) => {
    // Several items may share a name, as "new" does. One whose examples are as they were is not the one.
    if (examplesIn(comment).every((one) => known.has(one))) return comment;
    const index = wanted.findIndex(([other, otherName]) => itemOf(other, otherName) === itemOf(comment, name));
    return index === -1 ? comment : (wanted.splice(index, 1)[0]?.[0] ?? comment);
  });
};
