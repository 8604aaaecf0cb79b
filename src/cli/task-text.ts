import { existsSync } from 'node:fs';
import { invalidInput } from '../domain/errors.js';
import { commandLine } from './render/text.js';

/** Refuses a path that was typed where the task's text belongs: a coder would be paid to guess what the path asks for. */
export function assertNotPath(text: string, command = 'run'): void {
  const isPath = (/[./]/.test(text) && existsSync(text)) || /^\S+\.(md|ya?ml)$/i.test(text);
  if (!isPath && text !== '-') return;
  const meant = existsSync(`${text}/`) ? ['board', text] : [command, '-f', text];
  throw invalidInput(`"${text}" names a path, and is no task's text. Did you mean: ${commandLine('gaffer', ...meant)}`);
}

export const taskFile = (given: string): string => (given === '-' ? '/dev/stdin' : given);
