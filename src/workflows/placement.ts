import { defineSignal, setHandler } from '@temporalio/workflow';
import { inline } from '../domain/pages/markdown.js';
import { RunHost } from './host.js';
import { showPage } from './page.js';

const anotherStart = defineSignal('anotherStart');

/** While this is open, every start of one task of one URL goes to one host, whose lock lets one run live. */
export async function placement({ queue, ...task }: { queue: string; repo: string; task: string }): Promise<void> {
  let started = true;
  const onStart = () => {
    started = true;
  };
  setHandler(anotherStart, onStart, { description: 'The task is being started, so it stays on its host.' });
  showPage(`Starts of this task go to the queue ${inline(String(queue))}.`);
  const host = new RunHost(queue, () => {});
  while (started) {
    started = false;
    await host.work('Wait until the task has no live run', (on) => on.awaitTask(task));
  }
}
