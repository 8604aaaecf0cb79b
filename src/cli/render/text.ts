import { stripVTControlCharacters } from 'node:util';
import { shellLine } from '../../domain/text.js';

/** What a terminal would act on: control characters but for tab and newline, and those that reorder text. */
const CONTROLS = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text with each control character spelt out, for where every byte matters. */
export const spelt = (text: string): string => text.replace(CONTROLS, escaped);

/** Anyone's text, fit for a terminal: colours and cursor moves are dropped, and other controls spelt out. */
export const safe = (text: string): string => spelt(stripVTControlCharacters(text).replace(/\r\n?/g, '\n'));

export const oneLine = (text: string): string => safe(text).replace(/\s+/g, ' ').trim();

/** JSON.stringify leaves some control characters as they are. Escaped, they parse to the same value. */
export const jsonText = (value: unknown, indent?: number): string => spelt(JSON.stringify(value, null, indent));

/** A command to paste into a shell. */
export const commandLine = (...words: string[]): string => spelt(shellLine(...words));
