import { dirname, join, parse, resolve } from 'node:path';
import { LIMITS } from '../domain/limits.js';
import type { Task } from '../domain/task.js';
import { name, pathInRepository } from './fields.js';
import { frontMatterOf } from './front-matter.js';
import { completeTask, TaskFields } from './task-schema.js';
import { lineAt, readText } from './text-file.js';
import { invalid, isTable, type Locate, validate } from './validate.js';

const isYaml = (file: string): boolean => /\.(ya?ml|json)$/i.test(file);

const FileFields = TaskFields.extend({ background_file: pathInRepository.optional() });

/**
 * Reads a task from Markdown with optional front matter, from YAML, or from another tool's plan. `id` chooses among a
 * plan's tasks, and otherwise beats the file's own.
 */
export async function loadTask(file: string, { id, tag }: { id?: string; tag?: string } = {}): Promise<Task> {
  const text = await readText(file, /\.jsonl?$/i.test(file) ? LIMITS.boardBytes : LIMITS.taskBytes);
  const { taskInPlan } = await import('./plans/index.js');
  const task = (await taskInPlan({ file, text, tag }, id, taskIn)) ?? (await taskIn(text, file));
  return id === undefined ? task : { ...task, id: validate(name, id, () => '--id') };
}

export async function taskIn(text: string, file: string): Promise<Task> {
  const { value, locate } = await (isYaml(file) ? fromYaml(text, file) : fromMarkdown(text, file));
  if (isTable(value) && 'tasks' in value) {
    throw invalid(locate(['tasks']), 'a "tasks" list makes this a board. Give this file itself to "gaffer board".');
  }
  // The name of a pipe, such as /dev/stdin, says nothing about the task in it.
  const named = /^\/(dev|proc)\//.test(file) ? {} : { id: parse(file).name, file: resolve(file) };
  const { background_file, ...fields } = validate(
    FileFields,
    isTable(value) ? { id: named.id, ...value } : value,
    locate,
  );
  if (background_file) {
    const shared = await readText(join(dirname(file), background_file), LIMITS.taskBytes);
    fields.background = [shared.trim(), fields.background].filter(Boolean).join('\n\n') || undefined;
  }
  return completeTask({ ...fields, file: named.file });
}

async function fromYaml(text: string, file: string) {
  const { parseYaml } = await import('./yaml.js');
  const { value, locate } = parseYaml(text, file, LIMITS.taskBytes);
  return { value: value ?? {}, locate };
}

async function fromMarkdown(text: string, file: string): Promise<{ value: unknown; locate: Locate }> {
  if (text.trim() === '') throw invalid(file, 'the file is empty. Write the task in it.');
  const { yaml, start, bodyStart, above, problem } = frontMatterOf(text);
  const first = lineAt(text, start);
  if (problem) throw invalid(`${file}:${Math.max(1, first - 1)}`, problem);
  if (bodyStart === 0) return { value: { prompt: text }, locate: () => file };

  // Blank lines in place of the opening keep the line numbers true.
  const { value, locate } = await fromYaml('\n'.repeat(first - 1) + yaml, file);
  if (!isTable(value)) throw invalid(`${file}:${first}`, 'front matter must be lines of "key: value".');

  const prompt = above + text.slice(bodyStart);
  const hasBody = prompt.trim() !== '';
  if (hasBody === 'prompt' in value) {
    const problem = hasBody
      ? 'there is both a "prompt" and text. Keep only the text'
      : 'the task has no text. Write it';
    throw invalid(
      hasBody ? locate(['prompt']) : `${file}:${lineAt(text, bodyStart)}`,
      `${problem} below the front matter.`,
    );
  }
  return { value: { prompt, ...value }, locate };
}
