import type { Run } from './run.js';
import type { Usage } from './usage.js';

/** Most urgent first. */
export const INBOX_KINDS = ['question', 'failed', 'stale', 'ready'] as const;
export type InboxKind = (typeof INBOX_KINDS)[number];

/** Something that needs a person. */
export interface InboxItem extends Pick<Run, 'boardId' | 'repo' | 'summary' | 'proof' | 'commit' | 'diff'> {
  kind: InboxKind;
  /** Null for a board's task that could not be started. */
  runId: string | null;
  taskId: string;
  title: string;
  message: string;
  /** A command to paste into a shell. */
  next: string;
  /** Of the run and of all those that it went on from. */
  usage: Usage;
  /** When the run ended. */
  at: string;
}

/** What the `notify` command is given. */
export type Notice =
  | InboxItem
  | ({ kind: 'board_ended'; boardId: string } & Pick<InboxItem, 'repo' | 'title' | 'message' | 'next' | 'usage'>);
