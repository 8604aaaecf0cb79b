import { RepoIcon } from '@primer/octicons-react';
import { useState } from 'react';
import type { Usage } from '../../../domain/usage.js';
import { dollars, tokens } from '../../../domain/words.js';
import { useRead } from '../data/calls.js';
import { distinctEnd, isGiven } from './names.js';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's escape sequences
const ESCAPES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\))/g;
const CONTROLS = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

/** Spells out the characters that would hide or reorder what is read. */
export const spelt = (text: string): string =>
  text.replace(CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** What a program printed, without its colours and cursor moves. */
export const plain = (text: string): string => spelt(text.replace(ESCAPES, '').replace(/\r\n?/g, '\n'));

export const spent = (usage: Usage): string => dollars(usage) || tokens(usage);

export const useRepoName = (path: string): string => distinctEnd(path, useRead('repos', {}).data ?? []);

export const Repo = ({ path }: { path: string }) => (
  <span title={path}>
    <RepoIcon size={14} /> {useRepoName(path)}
  </span>
);

export const TaskName = ({ id, title }: { id: string; title: string }) => (
  <>
    {isGiven({ id, title }) && <span className="task-id">{spelt(id)}</span>} {spelt(title)}
  </>
);

const SHORT = { characters: 420, lines: 6 };

/** Anyone's text, of any length. A long one is cut short until the reader asks for it all. */
export function Prose({ text, className = '' }: { text: string; className?: string }) {
  const [isWhole, setWhole] = useState(false);
  const all = plain(text).trim();
  const start = all.slice(0, SHORT.characters).split('\n', SHORT.lines).join('\n');
  return (
    <p className={`prose ${className}`}>
      {isWhole || start === all ? all : `${start.trimEnd()}…`}{' '}
      {start !== all && (
        <button type="button" className="link" onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show less' : 'Show all'}
        </button>
      )}
    </p>
  );
}
