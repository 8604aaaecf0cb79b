import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const read = (...path) => readFileSync(join(...path), 'utf8');

/** A planner's answer, from `{ id: needs }`. Each task is done once it has left its file. */
export const planOf = (needs, questions = []) => ({
  tasks: Object.entries(needs).map(([id, needs]) => ({
    ...{ id, title: `Add ${id}`, prompt: `Write ${id}.txt.`, needs },
    ...{ paths: [`${id}.txt`], done_when: { files: [`${id}.txt`] } },
  })),
  questions,
});
