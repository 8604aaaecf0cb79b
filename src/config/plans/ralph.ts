import * as z from 'zod';
import { JsonFile, looseId, looseList, looseText } from './json.js';
import { headed, listed, oneAfterAnother, type PlanEntry, paragraphs, type Reader } from './plan.js';

const Story = z.object({
  id: looseId,
  title: z.string('must be text.'),
  description: looseText,
  acceptanceCriteria: looseList(z.string('must be text.')),
  priority: z.coerce.number('must be a number.').default(Number.MAX_SAFE_INTEGER),
  passes: z.boolean('must be true or false.').nullish(),
  notes: looseText,
});
const Prd = z.object({ project: looseText, description: looseText, userStories: looseList(Story) });

/** Ralph's prd.json. */
export const readRalph: Reader = (source) => {
  const json = new JsonFile(source);
  if (!('userStories' in json.value)) return undefined;
  const { project, description, userStories } = json.read([], Prd);
  const entries = [...userStories.entries()]
    .sort(([, a], [, b]) => a.priority - b.priority)
    .map(([index, { id, title, description, acceptanceCriteria, passes, notes }]): PlanEntry => {
      const path = ['userStories', index];
      return {
        id,
        title,
        body: paragraphs(
          description,
          headed('Acceptance criteria', listed(acceptanceCriteria)),
          headed('Notes', notes),
        ),
        needs: [],
        state: passes ? 'finished' : 'open',
        file: source.file,
        finish: (commit) => [
          json.set(path, 'passes', true),
          ...(typeof notes === 'string' ? [json.set(path, 'notes', `${notes} Done as of ${commit}.`.trimStart())] : []),
        ],
      };
    });
  return { format: 'Ralph', entries: oneAfterAnother(entries), background: paragraphs(project, description) };
};
