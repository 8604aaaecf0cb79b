import type { Briefing } from '../../agents/prompts/roles.js';
import type { Role } from '../../domain/config.js';
import type { Spec } from '../../domain/spec.js';
import { taskOf } from '../../domain/spec.js';
import { short } from '../../domain/text.js';
import type { RunFolder } from '../../store/run-folder.js';
import { originalOf } from './originals.js';

/** What people have added to the task since it was written: in retries, and in steers. */
export const guidanceOf = (folder: RunFolder): string[] => [
  ...(folder.spec.retry?.guidance ?? []),
  ...folder.events.of('steer.delivered').map(({ text }) => originalOf(folder, text)),
];

export const briefingFor = (folder: RunFolder, role: Role): Briefing => ({
  task: taskOf(folder.spec),
  plan: [folder.spec.plan, taskOf(folder.spec).background, role === 'coder' && groundwork(folder.spec)]
    .filter(Boolean)
    .join('\n\n'),
  guidance: guidanceOf(folder),
  instructions: folder.spec.config.instructions[role],
});

function groundwork({ board }: Spec): string {
  const done = (board?.needs ?? []).map(({ id, title, commit, summary }) =>
    [`- ${id}: ${title}`, commit && ` (commit ${short(commit)})`, summary && `\n  Its coder said: ${summary}`]
      .filter(Boolean)
      .join(''),
  );
  return done.length > 0 ? `This task builds on these, whose work you have already:\n\n${done.join('\n')}` : '';
}
