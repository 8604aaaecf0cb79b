import * as z from 'zod';
import { type JsonFile, looseId, looseList, looseText } from './json.js';
import { headed, listed, type Plan, type PlanEntry, paragraphs } from './plan.js';

const LAST = Number.MAX_SAFE_INTEGER;

const Story = z.object({
  id: looseId,
  title: z.string('must be text.'),
  description: looseText,
  acceptanceCriteria: looseList(z.string('must be text.')),
  priority: z.preprocess((it) => (it === '' ? LAST : (it ?? LAST)), z.coerce.number('must be a number.')),
  dependsOn: looseList(looseId),
  passes: z.boolean('must be true or false.').nullish(),
  notes: looseText,
});
const Prd = z.object({ project: looseText, description: looseText, userStories: looseList(Story) });

/** Ralph's prd.json. */
export function readRalph(json: JsonFile): Plan | undefined {
  if (!('userStories' in json.value)) return undefined;
  const { project, description, userStories } = json.read([], Prd);
  const entries = [...userStories.entries()]
    .sort(([, a], [, b]) => a.priority - b.priority)
    .map(([index, { id, title, description, acceptanceCriteria, dependsOn, passes, notes }]): PlanEntry => {
      const path = ['userStories', index];
      return {
        id,
        title,
        body: paragraphs(
          description,
          headed('Acceptance criteria', listed(acceptanceCriteria)),
          headed('Notes', notes),
        ),
        needs: dependsOn,
        state: passes ? 'finished' : 'open',
        file: json.source.file,
        finish: (commit) => [
          json.set(path, 'passes', true),
          ...(typeof notes === 'string' ? [json.set(path, 'notes', `${notes} Done as of ${commit}.`.trimStart())] : []),
        ],
      };
    });
  return { format: 'Ralph', entries, isOrdered: true, background: paragraphs(project, description) };
}
