import type { Run } from './run.js';
import type { Usage } from './usage.js';
import type { Left } from './work.js';

/** Most urgent first. */
export const INBOX_KINDS = ['question', 'failed', 'stale', 'ready'] as const;
export type InboxKind = (typeof INBOX_KINDS)[number];

/** Something that needs a person. */
export interface InboxItem extends Pick<Run, 'boardId' | 'repo' | 'summary' | 'proof' | 'commit' | 'diff'> {
  kind: InboxKind;
  /** Null for a board's task that could not be started. */
  runId: string | null;
  taskId: string;
  /** Set if its run is another host's. The item is then as that run ended. */
  host?: string;
  title: string;
  message: string;
  /** For ready work that is `verified`. */
  verified?: true;
  /** The parts of the task for which the reviewers found no code or no test, as sentences. */
  gaps?: string[];
  /** For failed work that `gaffer accept` takes. */
  acceptable?: true;
  /** A command to paste into a shell. */
  next: string;
  /** The tasks of its board that cannot start because of it. */
  blocks: string[];
  /** The log of the check that failed in its merge. */
  log?: Left['log'];
  /** Of the run and of all those that it went on from. */
  usage: Usage;
  /** When the run ended. */
  at: string;
}

/** What the `notify` command is given. */
export type Notice =
  | InboxItem
  | ({ kind: 'board_ended'; boardId: string } & Pick<InboxItem, 'repo' | 'title' | 'message' | 'next' | 'usage'>);
