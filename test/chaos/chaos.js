import { BOARD_PROMISES, brokenPromises, evidenceOf, evidenceOfBoard } from './audit.js';
import { Board } from './board.js';
import { hands, Killer } from './killer.js';
import { Random } from './random.js';
import { PLOTS, Task } from './task.js';

/**
 * Plays one merge board and `runs` other tasks at a time, until `kills` blows have been dealt or `signal` is aborted, and
 * audits every one. The seed fixes the tasks and the blows. Which run a blow meets depends on the machine's timing too.
 */
export async function chaos(world, { kills, seed, runs, sandbox, signal, onKill = () => {}, onTask = () => {} }) {
  const [live, played, boards] = [new Set(), [], []];
  const killer = new Killer(world, live, new Random(`${seed}:resets`), onKill);
  const plots = new Random(`${seed}:plots`).shuffled(Object.keys(PLOTS).filter((plot) => plot !== 'board'));
  const over = new AbortController();
  signal?.addEventListener('abort', () => over.abort());
  let started = 0;

  async function play(player, tasks) {
    for (const task of tasks) live.add(task);
    await player.play();
    for (const task of tasks) {
      live.delete(task);
      // A task that its board never started is missed by the board's audit.
      if (task.folder) played.push(task);
      onTask(task);
    }
  }

  async function playTasks() {
    while (!over.signal.aborted) {
      const task = new Task(world, `T-${++started}`, plots[started % plots.length], { sandbox });
      await play(task, [task]);
    }
  }

  async function playBoards() {
    while (!over.signal.aborted) {
      const id = `B${boards.length + 1}`;
      const board = new Board(world, id, { random: new Random(`${seed}:${id}`), sandbox });
      await play(board, board.tasks);
      boards.push(board);
    }
  }

  async function kill() {
    for (const hand of hands(new Random(`${seed}:kills`))) {
      if (killer.kills.length === kills || over.signal.aborted) return;
      await killer.play(hand.slice(0, kills - killer.kills.length), over.signal);
    }
  }

  const parts = [kill(), playBoards(), ...Array.from({ length: runs }, playTasks)];
  await Promise.all(parts.map((part) => part.finally(() => over.abort())));

  const audits = [];
  for (const task of played) {
    const evidence = await evidenceOf(task);
    audits.push({ id: task.id, evidence, broken: brokenPromises(evidence) });
  }
  const boardAudits = [];
  for (const board of boards) {
    const evidence = await evidenceOfBoard(board);
    boardAudits.push({ id: board.id, evidence, broken: brokenPromises(evidence, BOARD_PROMISES) });
  }
  return { kills: killer.kills, audits, boardAudits, commands: [...new Set(played.map((task) => task.commands))] };
}
