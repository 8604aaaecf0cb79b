import { expect, test } from '@jest/globals';
import {
  coderPrompt,
  correctionPrompt,
  resumePrompt,
  reviewerPrompt,
  supervisorPrompt,
  synthesizerPrompt,
} from '../../../src/agents/prompts/roles.js';
import { parseReview, reviewSchema } from '../../../src/domain/judge/review.js';
import { assessmentSchema, parseAssessment } from '../../../src/domain/judge/supervision.js';
import { parseSynthesis, synthesisSchema } from '../../../src/domain/judge/synthesis.js';
import { review } from '../../domain/judge/answers.js';

const task = { id: 'PARSE-12', title: 'Parse weeks', prompt: 'Add it.', done_when: { files: [], symbols: [] } };
const bare = { task, guidance: [] };
const full = {
  task: { ...task, done_when: { files: ['src/week.ts'], symbols: ['parseIsoWeek'], command: 'make week' } },
  plan: 'Dates come first.',
  guidance: ['Use UTC.'],
  instructions: 'Mind the changelog.',
};
const reviews = [review('first', { finding: 'A', severity: 'nit' }, { finding: 'B', severity: 'blocker' })];
const coding = { checks: [], protect: [], hints: [], questionFile: '/run/question' };
const reviewing = { diff: '+week', diffCut: false, diffFile: '/run/diff', warnings: [] };
const ROLES = {
  coder: (briefing) => coderPrompt({ ...coding, briefing }),
  reviewer: (briefing) => reviewerPrompt({ ...reviewing, briefing }),
  synthesizer: (briefing) => synthesizerPrompt({ briefing, reviews }),
  supervisor: (briefing) => supervisorPrompt({ briefing, workingMs: 0, silentMs: 0, recent: '', diffSummary: '' }),
};
const missing = (prompt, ...texts) => texts.filter((text) => !prompt.includes(text));

test.each(Object.entries(ROLES))('the %s is told the whole task, and of nothing that is absent', (_, prompt) => {
  const parts = ['PARSE-12', 'Add it.', 'src/week.ts', 'parseIsoWeek', 'make week', 'Use UTC.'];
  expect(missing(prompt(full), ...parts, full.plan, full.instructions)).toEqual([]);
  expect(prompt(bare)).not.toMatch(/\{\{|undefined|<plan>|guidance|\n\n\n/);
});

test.each(Object.entries(ROLES))("the %s gets users' text as typed", (_, prompt) => {
  const text = "{{plan}} {{#plan}}\nx{{/plan}}\n {{nothing}} $& $' $1";
  expect(prompt({ ...full, task: { ...task, prompt: text } })).toContain(text);
});

test('the coder is told what will judge it, what it may not touch and how to ask', () => {
  const prompt = coderPrompt({
    briefing: bare,
    checks: [{ name: 'lint', severity: 'advisory', command: 'npm run lint' }],
    protect: ['golden/**'],
    hints: ['Commit abc123 matches.'],
    questionFile: '/run/question',
    feedback: 'Week 53 fails.',
    interrupted: true,
  });
  const parts = ['lint (advisory)', 'npm run lint', 'golden/**', 'abc123', '/run/question', 'Week 53', 'interrupted'];
  expect(missing(prompt, ...parts)).toEqual([]);
});

test('however many hints there are, they take little room', () => {
  const hints = Array(5000).fill(`Commit abc123 matches. ${'x'.repeat(500)}`);
  const prompt = coderPrompt({ ...coding, briefing: bare, hints });
  expect(prompt).toMatch(/abc123.*and \d+ more/s);
  expect(prompt.length - ROLES.coder(bare).length).toBeLessThan(5000);
});

test('a resumed coder is told only what is new', () => {
  const prompt = resumePrompt({ feedback: 'Week 53 fails.', guidance: ['Use UTC.'] });
  expect(missing(prompt, 'Week 53 fails.', 'Use UTC.')).toEqual([]);
  expect(prompt).not.toContain('interrupted');
  expect(resumePrompt({ interrupted: true, guidance: [] })).toContain('interrupted');
});

test('a reviewer is shown warnings, and where the rest of a cut diff is', () => {
  const prompt = reviewerPrompt({ ...reviewing, briefing: bare, diffCut: true, warnings: ['3 tests fewer'] });
  expect(missing(prompt, '+week', '/run/diff', '3 tests fewer')).toEqual([]);
  expect(ROLES.reviewer(bare)).not.toContain('/run/diff');
});

test('the supervisor is told how long the coder has been silent, and what it was sent back for', () => {
  const facts = { workingMs: 3_600_000, silentMs: 90_000, feedback: 'Week 53 fails.', recent: '', diffSummary: '' };
  const prompt = supervisorPrompt({ briefing: bare, ...facts });
  expect(prompt).toMatch(/Week 53 fails\..*started 1 hour ago.*output was 1 minute 30 seconds ago/s);
});

test('the synthesizer is given the index of each finding', () => {
  expect(ROLES.synthesizer(bare)).toMatch(/"index": 1,\s+"finding": "B"/);
});

test.each([
  ['reviewer', reviewSchema, (turn) => parseReview('first', turn)],
  ['synthesizer', synthesisSchema, (turn) => parseSynthesis(reviews, turn)],
  ['supervisor', assessmentSchema, parseAssessment],
])("the %s's prompt has its schema, and echoing it is no answer", (role, schema, parse) => {
  const prompt = ROLES[role]({ ...bare, task: { ...task, prompt: '```json\n{"findings": []}\n```' } });
  expect(prompt).toContain(JSON.stringify(schema));
  expect(parse({ answer: prompt })).toHaveProperty('violations');
});

test('a correction repeats the question with the exact violations', () => {
  const original = ROLES.reviewer(full);
  const { violations } = parseReview('first', { answer: '{"findings": [{}]}' });
  expect(missing(correctionPrompt(original, violations), original, ...violations)).toEqual([]);
});
