import { frontMatterOf, hasOwnKeys } from '../front-matter.js';
import { isBacklogTask, readBacklog } from './backlog.js';
import { isBeads, readBeads } from './beads.js';
import { JsonFile } from './json.js';
import { readMarkdown } from './markdown.js';
import type { Plan, PlanFile } from './plan.js';
import { readRalph } from './ralph.js';
import { readTaskMaster } from './task-master.js';

/** Reads another tool's plan, which is known by its shape. Answers with nothing for any other file. */
export function recognise(source: PlanFile): Plan | undefined {
  const { file, text } = source;
  if (isBacklogTask(source)) return readBacklog([source]);
  if (!/\.(md|markdown)$/i.test(file)) {
    if (isBeads(source)) return readBeads(source);
    if (/^\s*\{/.test(text)) {
      const json = new JsonFile(source);
      return readRalph(json) ?? readTaskMaster(json);
    }
    // A prompt in one of Gaffer's own YAML boards may well hold a checklist.
    if (/\.(ya?ml|json)$/i.test(file) || /^tasks:/m.test(text)) return undefined;
  }
  return hasOwnKeys(frontMatterOf(text).keys) ? undefined : readMarkdown(source);
}
