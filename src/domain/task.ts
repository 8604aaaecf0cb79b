export interface Task {
  id: string;
  title: string;
  prompt: string;
  needs: string[];
  keywords: string[];
  done_when: { files: string[]; symbols: string[]; command?: string };
  /** The absolute path of the file that the task came from. Its own text is never evidence that it is done. */
  file?: string;
}

/** A task as a program gives it. */
export type TaskInput = Pick<Task, 'prompt'> &
  Partial<Pick<Task, 'id' | 'title' | 'needs' | 'keywords'>> & { done_when?: Partial<Task['done_when']> };
