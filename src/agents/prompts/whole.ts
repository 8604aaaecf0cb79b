import { LIMITS } from '../../domain/limits.js';
import { issueBehind, issueOf } from '../../domain/plan.js';
import type { Task } from '../../domain/task.js';
import { clip } from '../../domain/text.js';
import { render } from './template.js';

/** The task that a board's tasks make together. */
export function wholeTask({ id, title }: Pick<Task, 'id' | 'title'>, goal: string | undefined, tasks: Task[]): Task {
  const open = tasks.filter(({ finished }) => !finished);
  const room = Math.floor(LIMITS.taskBytes / 8 / Math.max(1, open.length));
  const parts = open.map(({ id, title, prompt }) => `### ${id}: ${title}\n\n${clip(prompt, room)}`);
  const commands = [...new Set(open.flatMap(({ done_when }) => done_when.command ?? []))];
  const changesTests = open.flatMap(({ changes_tests }) => changes_tests ?? []);
  return {
    id,
    title,
    prompt: render('whole', { goal: goal?.trim(), tasks: parts.join('\n\n') }).trim(),
    needs: tasks.map((task) => task.id),
    keywords: [...issueBehind(goal ?? ''), ...open.map((task) => task.id).filter((id) => issueOf(id))],
    // A later task may rightly rename an earlier one's files and symbols, but must not break its command.
    done_when: { files: [], symbols: [], command: commands.map((it) => `(\n${it}\n)`).join(' && ') || undefined },
    ...(changesTests.length > 0 && { changes_tests: changesTests }),
  };
}
