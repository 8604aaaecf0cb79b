import { inMiB, LIMITS } from '../../domain/limits.js';
import { invalid } from '../validate.js';
import { readBacklogTask } from './backlog.js';
import { readBeads } from './beads.js';
import { readChecklist } from './checklist.js';
import { frontMatterOf, hasOwnKeys } from './front-matter.js';
import { readKiro, readOpenSpec } from './numbered.js';
import { outlineOf } from './outline.js';
import type { Plan, PlanFile, Reader } from './plan.js';
import { readRalph } from './ralph.js';
import { readSpecKit } from './spec-kit.js';
import { readSuperpowers } from './superpowers.js';
import { readTaskMaster } from './task-master.js';

const readMarkdown: Reader = (source) => {
  const { file, text } = source;
  // A prompt in one of Gaffer's own YAML boards may well hold a checklist.
  const isData = /\.(ya?ml|jsonl?)$/i.test(file) || (!/\.(md|markdown)$/i.test(file) && /^tasks:|^\s*\{/m.test(text));
  if (isData || hasOwnKeys(frontMatterOf(text).keys)) return undefined;
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    throw invalid(file, `a Markdown plan is over the limit of ${inMiB(LIMITS.taskBytes)}. Split it.`);
  }
  const outline = outlineOf(text);
  const readers = [readSpecKit, readSuperpowers, readOpenSpec, readKiro, readChecklist];
  return readers.reduce<Plan | undefined>((plan, read) => plan ?? read(source, outline), undefined);
};

/** Reads another tool's plan, which is known by its shape. Answers with nothing for any other file. */
export const recognise = (source: PlanFile): Plan | undefined =>
  readBeads(source) ?? readRalph(source) ?? readTaskMaster(source) ?? readBacklogTask(source) ?? readMarkdown(source);
