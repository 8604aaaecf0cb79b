import type { AgentKind } from './config.js';

/** The other tools' plans that Gaffer reads. */
export const PLAN_FORMATS = [
  'Backlog.md',
  'Task Master',
  'beads',
  'Ralph',
  'spec-kit',
  'OpenSpec',
  'Kiro',
  'Superpowers',
  'checklist',
] as const;
export type PlanFormat = (typeof PLAN_FORMATS)[number];

export interface Task {
  id: string;
  /** A checklist item's id under 0.2.0, which counted its stray spaces and the form of its accents. */
  formerId?: string;
  /** As it is shown, which is redacted. */
  title: string;
  /** As agents and git get it, where redaction changed it. */
  titleAsGiven?: string;
  prompt: string;
  needs: string[];
  keywords: string[];
  done_when: { files: string[]; symbols: string[]; command?: string };
  /** The coder that this task asks for, in place of the configured one. */
  agent?: AgentKind;
  model?: string;
  /** Globs for all that the change may touch. */
  paths?: string[];
  /** Globs that are protected from this task, beside the configured ones: the files of a plan that is written back to. */
  protect?: string[];
  /** Globs for the existing tests that this task is meant to change. */
  changes_tests?: string[];
  /** Whether the change must bring a test that fails without it. */
  regression_test?: boolean;
  /** A folder of tests that the change must pass, and that no coder sees. A relative path starts at the checkout. */
  hidden_tests?: string;
  /** What the task is part of. Every role gets it as context. */
  background?: string;
  /** Set if its plan marks it finished: to the commit, where that is known. */
  finished?: string;
  /** The kind of plan that it was read from, if that is another tool's. */
  format?: PlanFormat;
  /** The absolute path of the file that the task came from. Its own text is never evidence that it is done. */
  file?: string;
}

/** A task as a program gives it. */
export type TaskInput = Pick<Task, 'prompt'> &
  Partial<Pick<Task, 'id' | 'title' | 'needs' | 'keywords' | 'paths' | 'changes_tests' | 'regression_test'>> & {
    done_when?: Partial<Task['done_when']>;
  } & Pick<Task, 'background' | 'agent' | 'model' | 'hidden_tests'>;

export const fullTitle = (task: Pick<Task, 'title' | 'titleAsGiven'>): string => task.titleAsGiven ?? task.title;

/** Stands in for the task of a review that was given none. */
export const NO_DESCRIPTION =
  'No description of this change was given. Work out its purpose from the diff, and review it on its own terms.';

export const MARKED_FINISHED = 'Its plan marks it finished.';
