import { brokenPromises, evidenceOf } from './audit.js';
import { hands, Killer } from './killer.js';
import { Random } from './random.js';
import { PLOTS, Task } from './task.js';

/**
 * Plays tasks, `runs` at a time, until `kills` processes have been killed or `signal` is aborted, and then audits every
 * one. The seed fixes the tasks and the kills. Which run a kill meets depends on the machine's timing too.
 */
export async function chaos(world, { kills, seed, runs, signal, onKill = () => {}, onTask = () => {} }) {
  const [live, played] = [new Set(), []];
  const killer = new Killer(world, live, onKill);
  const plots = new Random(`${seed}:plots`).shuffled(Object.keys(PLOTS));
  const over = new AbortController();
  signal?.addEventListener('abort', () => over.abort());
  let started = 0;

  async function playTasks() {
    while (!over.signal.aborted) {
      const task = new Task(world, `T-${++started}`, plots[started % plots.length]);
      live.add(task);
      await task.play();
      live.delete(task);
      played.push(task);
      onTask(task);
    }
  }

  async function kill() {
    for (const hand of hands(new Random(`${seed}:kills`))) {
      if (killer.kills.length === kills || over.signal.aborted) return;
      await killer.play(hand.slice(0, kills - killer.kills.length), over.signal);
    }
  }

  const parts = [kill(), ...Array.from({ length: runs }, playTasks)];
  await Promise.all(parts.map((part) => part.finally(() => over.abort())));

  const audits = [];
  for (const task of played) {
    const evidence = await evidenceOf(task);
    audits.push({ task, evidence, broken: brokenPromises(evidence) });
  }
  return { kills: killer.kills, audits };
}
