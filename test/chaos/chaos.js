import { BOARD_PROMISES, brokenPromises, evidenceOf, evidenceOfBoard } from './audit.js';
import { Board } from './board.js';
import { BusyMorning } from './busy-morning.js';
import { hands, Killer } from './killer.js';
import { Random } from './random.js';
import { PLOTS, Task } from './task.js';

/**
 * Plays one merge board, one morning and `runs` other tasks at a time, until `kills` blows have been dealt or `signal` is aborted, and
 * audits every one. The seed fixes the tasks and the blows. Which run a blow meets depends on the machine's timing too.
 */
export async function chaos(
  world,
  { kills, seed, runs, sandbox, signal, onKill = () => {}, onTask = () => {}, onMorning = () => {} },
) {
  const [live, commands] = [new Set(), new Set()];
  const [audits, boardAudits, morningAudits] = [[], [], []];
  /** When each task or board that has yet to be audited began. */
  const unaudited = new Map();
  const killer = new Killer(world, live, new Random(`${seed}:resets`), onKill);
  const others = Object.keys(PLOTS).filter((plot) => plot !== 'board' && plot !== 'rivals');
  // First, so that even a few blows meet it.
  const plots = ['rivals', ...new Random(`${seed}:plots`).shuffled(others)];
  const over = new AbortController();
  signal?.addEventListener('abort', () => over.abort());
  let started = 0;

  async function play(player, tasks) {
    unaudited.set(player, Date.now());
    for (const task of tasks) live.add(task);
    await player.play();
    for (const task of tasks) live.delete(task);
    for (const task of tasks) {
      commands.add(task.commands);
      // A task that its board never started is missed by the board's audit.
      const evidence = task.folder && (await evidenceOf(task));
      if (evidence) audits.push({ id: task.id, evidence, broken: brokenPromises(evidence) });
      onTask(task);
    }
    unaudited.delete(player);
  }

  async function playTasks() {
    while (!over.signal.aborted) {
      const task = new Task(world, `T-${++started}`, plots[(started - 1) % plots.length], { sandbox });
      await play(task, [task]);
    }
  }

  async function playBoards() {
    while (!over.signal.aborted) {
      const id = `B${boardAudits.length + 1}`;
      const board = new Board(world, id, { random: new Random(`${seed}:${id}`), sandbox });
      await play(board, board.tasks);
      const evidence = await evidenceOfBoard(board);
      boardAudits.push({ id, evidence, broken: brokenPromises(evidence, BOARD_PROMISES) });
    }
  }

  async function playMornings() {
    // Its person's `gc` must leave the other players' runs until they have been audited.
    const gcAge = () => Math.ceil((Date.now() - Math.min(Date.now(), ...unaudited.values())) / 1000) + 10;
    while (!over.signal.aborted) {
      const id = `M${morningAudits.length + 1}`;
      const morning = new BusyMorning(world, id, new Random(`${seed}:${id}`), { sandbox, gcAge });
      live.add(morning);
      morningAudits.push(await morning.play(over.signal));
      live.delete(morning);
      onMorning(morningAudits.at(-1));
    }
  }

  async function kill() {
    for (const hand of hands(new Random(`${seed}:kills`), sandbox)) {
      if (killer.kills.length === kills || over.signal.aborted) return;
      await killer.play(hand.slice(0, kills - killer.kills.length), over.signal);
    }
  }

  const parts = [kill(), playBoards(), playMornings(), ...Array.from({ length: runs }, playTasks)];
  await Promise.all(parts.map((part) => part.finally(() => over.abort())));

  return { kills: killer.kills, audits, boardAudits, morningAudits, commands: [...commands] };
}
