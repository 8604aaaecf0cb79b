import { expect, test } from '@jest/globals';
import { foldTasks, unblockedBy, withoutRun } from '../../src/domain/board.js';
import { Ledger } from '../../src/domain/board-ledger.js';

const started = (runId) => ({ task: 'A', started: { workflowId: runId, runId, joined: false } });
const ended = (runId, status, costUsd) => ({
  task: 'A',
  result: { ...withoutRun(status, ''), runId, usage: { inputTokens: 0, outputTokens: 0, costUsd } },
});
const orders = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

test('in whatever order and however often entries come, the newest run counts and each is paid for once', () => {
  for (const order of orders([started('r1'), ended('r1', 'rejected', 1), started('r2'), ended('r2', 'shipped', 2)])) {
    const ledger = new Ledger();
    for (const entry of [...order, ...order]) ledger.add(entry);
    expect(ledger.results.get('A')).toMatchObject({ runId: 'r2', status: 'shipped' });
    expect(ledger.unfinished.size).toBe(0);
    expect(ledger.usageBesides('A', null).costUsd).toBe(3);
  }
});

test('a retry unblocks the tasks that wait for nothing else', () => {
  const needs = { A: [], OTHER: [], B: ['A'], C: ['B'], BOTH: ['A', 'OTHER'], FREE: [] };
  const tasks = Object.entries(needs).map(([id, needs]) => ({ id, title: id, needs }));
  const results = new Map(['A', 'OTHER'].map((id) => [id, withoutRun('rejected', '')]));
  expect(unblockedBy('A', foldTasks(tasks, results, new Map(), false), new Set())).toEqual(['B', 'C']);
});
