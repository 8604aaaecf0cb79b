// What Gaffer needs of a server that has issues. An adapter only translates: the rules are in `rules`.
import type { Project, Remark } from './people.js';

export interface Tracker extends Project {
  /** An issue's task has the id PREFIX-ID. */
  readonly prefix: string;
  issue(id: string): Promise<Issue>;
  /** The open issues with a label. It may list others too, and in any order. */
  openIssues(label: string): Promise<Issue[]>;
  /** When it was given a label or another title, oldest first. */
  history(id: string): Promise<IssueEvent[]>;
  /** When its body was edited. Undefined if the tracker will not tell. */
  edits(id: string): Promise<Act[] | undefined>;

  /** Oldest first. */
  comments(id: string): Promise<Remark[]>;
  /** Answers with the comment's id. */
  addComment(id: string, body: string): Promise<string>;
  editComment(id: string, comment: string, body: string): Promise<void>;
  /** Creates the label if need be, and answers with all that the issue then has. */
  addLabel(id: string, label: string): Promise<string[]>;
  removeLabel(id: string, label: string): Promise<void>;
}

export interface Issue {
  id: string;
  /** Some trackers give pull requests out as issues. */
  kind: 'issue' | 'confidential issue' | 'pull request';
  open: boolean;
  title: string;
  body: string;
  labels: string[];
  /** Undefined where nobody answers for the text, as for a deleted account. */
  author: string | undefined;
  createdAt: string;
  /** Moves with every edit, comment and label. */
  updatedAt: string;
}

export interface Act {
  by: string | undefined;
  at: string;
}

export type IssueEvent = Act & { id: string } & ({ kind: 'labelled'; label: string } | { kind: 'renamed' });
