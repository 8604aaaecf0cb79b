import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import fc from 'fast-check';
import { eventLine } from '../../src/cli/render/event-line.js';
import { liveView } from '../../src/cli/render/live.js';
import { patchLines } from '../../src/cli/render/patch.js';
import { header, report } from '../../src/cli/render/report.js';
import { runTable } from '../../src/cli/render/runs.js';
import { commandLine, jsonText } from '../../src/cli/render/text.js';
import { transcriptText } from '../../src/cli/render/transcript.js';
import { at, ended, failedCheck, finding, look, run, secondRound } from './runs.js';

const CONTROL = /[^\P{Cc}\t\n]|\p{Bidi_Control}/u;
const PIECES = [
  '\u001b',
  '[2J',
  '[31m',
  ']0;title',
  '\u0007',
  '\u009b',
  '\r',
  '\n',
  '\b',
  '\u007f',
  '\u202e',
  'é',
  ' ',
];
const anyText = fc.array(fc.constantFrom(...PIECES), { minLength: 1 }).map((pieces) => pieces.join(''));

async function everyRendering(text) {
  const check = failedCheck({ name: text, log: text, failing: [{ name: text, message: text }] });
  const fields = {
    task: { id: text, title: text },
    base: { ref: text, commit: 'abc' },
    repo: text,
    dir: text,
    branch: text,
    workspace: text,
    preflight: { note: `${text}.` },
    checks: [check],
    findings: [finding({ description: text, file: text, dismissed: true, dismissal_rationale: text })],
    warnings: [{ message: text }],
    waiting: { message: text, until: null },
  };
  const events = [
    ...secondRound,
    { type: 'check.finished', check },
    { type: 'steer.delivered', from: 'user', text },
    { type: 'review.finished', reviewer: text, findings: 1, blockers: 1 },
    { type: 'verdict.reached', findings: [finding({ description: text })] },
    { type: 'warning', message: text },
  ].map((event) => ({ at: at(40), ...event }));
  const entries = ['output', 'text', 'tool.started', 'tool.finished', 'steered', 'notice'].map((type) => ({
    ...Object.fromEntries(['source', 'text', 'name', 'input', 'output', 'message'].map((key) => [key, text])),
    type,
    launch: type,
  }));
  const shipped = ended('shipped', 'verified', fields, text);
  const lines = [
    ...header(shipped, look()),
    ...report(shipped, look()),
    ...runTable([shipped], look()),
    ...liveView({ run: run(fields), events, activity: new Map([['coder-2', text]]), hint: '' }, look(), 50),
    ...events.map(eventLine),
    ...patchLines(text, look()),
    jsonText(shipped),
  ];
  for await (const piece of transcriptText(entries, look())) lines.push(piece);
  return lines.join('\n');
}

test("nobody's text reaches the terminal as control codes", async () => {
  const property = fc.asyncProperty(anyText, async (text) => expect(await everyRendering(text)).not.toMatch(CONTROL));
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('JSON that is safe for a terminal still parses to the same text', () => {
  const property = fc.property(anyText, (text) => expect(JSON.parse(jsonText({ text }))).toEqual({ text }));
  fc.assert(property, { seed: 1 });
});

test('a patch on a terminal shows the control characters that it adds', () => {
  expect(patchLines('+a\u001b[8mb\n', look())).toEqual(['+a\\u001b[8mb']);
});

test('a suggested command gives the shell its words as they are', async () => {
  const words = ['a b', "it's", '$HOME', '`true`', '*', '~', '', '#', 'a;b', '"', '\\', 'é!'];
  const { stdout } = await execa('bash', ['-c', commandLine('printf', '<%s>', ...words)]);
  expect(stdout).toBe(words.map((word) => `<${word}>`).join(''));
});
