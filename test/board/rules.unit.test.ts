import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import stringWidth from 'fast-string-width';
import { boardReport, liveBoard } from '../../src/cli/board/table.js';
import { painter } from '../../src/cli/render/look.js';
import { foldTasks, readyTasks, withoutRun, workNeededBy } from '../../src/domain/board.js';
import { Seats } from '../../src/domain/board-seats.js';
import { NO_USAGE } from '../../src/domain/usage.js';

const SEEDED = { seed: 6 };

/** Tasks with needs first, each with the status that its run would end in. */
const plans = fc
  .array(
    fc.record({
      picks: fc.array(fc.nat(), { maxLength: 3 }),
      fate: fc.constantFrom('shipped', 'shipped', 'already_done', 'rejected'),
    }),
    { minLength: 1, maxLength: 25 },
  )
  .map((tasks) =>
    tasks.map(({ picks, fate }, index) => ({
      id: `t${index}`,
      title: `Task ${index}`,
      needs: index === 0 ? [] : [...new Set(picks.map((pick) => `t${pick % index}`))],
      fate,
    })),
  );

test('a task is blocked exactly when something it depends on failed, and otherwise starts from all their work', () => {
  fc.assert(
    fc.property(plans, (tasks) => {
      const byId = new Map(tasks.map((task) => [task.id, task]));
      const above = (task) => task.needs.flatMap((id) => [byId.get(id), ...above(byId.get(id))]);
      const results = new Map();
      const contents = new Map();
      for (let [task] = readyTasks(tasks, results); task; [task] = readyTasks(tasks, results)) {
        const base = new Set([...workNeededBy(task, byId, results).keys()].flatMap((commit) => contents.get(commit)));
        const shipped = above(task).filter(({ fate }) => fate === 'shipped');
        expect(base).toEqual(new Set(shipped.map(({ id }) => id)));
        contents.set(task.id, [task.id, ...base]);
        results.set(task.id, { ...withoutRun(task.fate, ''), commit: task.fate === 'shipped' ? task.id : null });
      }
      expect(foldTasks(tasks, results, new Map(), true).map(({ status }) => status)).toEqual(
        tasks.map((task) => (above(task).some(({ fate }) => fate === 'rejected') ? 'blocked' : task.fate)),
      );
    }),
    SEEDED,
  );
});

test('whatever is repeated or carried over, there are never more coders than jobs, and no run waits beside a free seat', () => {
  const moves = fc.array(fc.tuple(fc.constantFrom('next', 'next', 'repeat', 'end', 'carry'), fc.nat()), {
    minLength: 50,
  });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), moves, (jobs, moves) => {
      const limits = { jobs, mostRuns: jobs + 2 };
      let seats = new Seats(limits);
      const runs = new Map();
      const count = (state) => [...runs.values()].filter((run) => run.state === state).length;
      for (const [step, [move, pick]] of moves.entries()) {
        for (const { workflowId } of seats.grant()) runs.get(workflowId).state = 'coding';
        for (let room = seats.room(0); room > 0; room--) {
          const id = `${step}.${room}`;
          seats.add({ task: id, workflowId: id, joined: false });
          runs.set(id, { id, round: 1, state: 'coding', said: [] });
        }
        expect(count('coding')).toBeLessThanOrEqual(jobs);
        expect(runs.size).toBeLessThanOrEqual(limits.mostRuns);
        if (count('waiting') > 0 || runs.size < limits.mostRuns) expect(count('coding')).toBe(jobs);

        const run = [...runs.values()][pick % runs.size];
        if (move === 'carry') seats = new Seats(limits, JSON.parse(JSON.stringify(seats.flights)));
        if (move === 'end') runs.delete(run.id) && seats.remove(run.id);
        if (move === 'next' && run.state !== 'waiting') {
          run.said = run.state === 'coding' ? ['release', run.round] : ['request', ++run.round];
          run.state = run.state === 'coding' ? 'checking' : 'waiting';
        }
        if (move === 'next' || move === 'repeat') seats[run.said[0]]?.(run.id, run.said[1]);
      }
    }),
    SEEDED,
  );
});

test("the live table fits any terminal and shows the running tasks first, with their titles' control codes gone", () => {
  const tasks = Array.from({ length: 300 }, (_, index) => ({ id: `t${index}`, title: '\x1b[2J長い題', needs: [] }));
  const results = new Map(tasks.slice(0, 200).map(({ id }) => [id, withoutRun('shipped', '')]));
  const board = {
    id: 'board-1',
    phase: 'running',
    startedAt: new Date(0).toISOString(),
    usage: { ...NO_USAGE, costUsd: 1.5 },
    warnings: [],
    tasks: foldTasks(tasks, results, new Map([['t250', undefined]]), false),
  };
  const look = (columns) => ({ paint: painter(false), columns, now: 60_000, cwd: '/' });

  for (const [columns, rows] of [
    [80, 24],
    [30, 6],
  ]) {
    const frame = liveBoard(board, 'Ctrl-C stops the board', look(columns), rows);
    expect(frame.length).toBeLessThan(rows);
    expect(Math.max(...frame.map((line) => stringWidth(line)))).toBeLessThan(columns);
    expect(frame.join('\n')).toMatch(/t250 +queued/);
  }
  const report = boardReport(board, look(Infinity)).join('\n');
  expect(report).toContain('200 shipped, 1 running, 99 pending · 1m · $1.50');
  expect(report).not.toContain('\x1b');

  board.tasks[0].reason = 'unchecked';
  expect(boardReport(board, look(Infinity)).join('\n')).toMatch(
    /! t0 +shipped.*✓ t1 .*not verified: t0 \(unchecked\)\./s,
  );
});

test("an ended board's report offers to land what is verified first, and asks nobody to read what was discarded", () => {
  const tasks = [
    { id: 'proved', status: 'shipped', reason: 'verified', state: 'ready' },
    { id: 'unread', status: 'shipped', reason: 'checked', state: 'ready' },
    { id: 'dropped', status: 'shipped', reason: 'checked', state: 'discarded' },
    { id: 'asks', status: 'unresolved', reason: 'needs_input', state: 'question' },
  ].map((task) => ({ ...task, title: '', message: '', usage: NO_USAGE }));
  const board = { id: 'board-1', phase: 'ended', deliver: 'branch', usage: NO_USAGE, warnings: [], tasks };
  const lines = boardReport(board, { paint: painter(false), columns: Infinity, now: 0 });
  expect(lines.join('\n')).toMatch(/· dropped .*! asks +unresolved, question .*not verified: unread \(checked\)\./s);
  expect(lines.slice(-2)).toEqual(['  gaffer merge --verified board-1', '  gaffer merge board-1']);
});
