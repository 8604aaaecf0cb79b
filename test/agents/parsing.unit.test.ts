import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { z } from 'zod';
import { errorIn } from '../../src/agents/adapters/pi.js';
import { portable, strict } from '../../src/agents/schema.js';
import { jsonLines } from '../../src/agents/stream.js';
import { planSchema } from '../../src/domain/judge/plan.js';
import { reviewSchema } from '../../src/domain/judge/review.js';
import { assessmentSchema } from '../../src/domain/judge/supervision.js';
import { synthesisSchema } from '../../src/domain/judge/synthesis.js';

test('messages are read whole, however their bytes arrive', async () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\n', '\r', '\u2028', '"') }));
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 40 }), async (texts, size) => {
    const bytes = Buffer.from(texts.map((text) => JSON.stringify({ text })).join('\r\n'));
    async function* chunks() {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    }
    const read = [];
    for await (const { text } of jsonLines(chunks())) read.push(text);
    expect(read).toEqual(texts);
  });
  await fc.assert(property, { seed: 1 });
});

test('a strict schema requires every property, and takes null for an optional one', () => {
  const item = z.object({ default: z.string(), line: z.int().optional(), tags: z.array(z.string()).default([]) });
  const schema = strict(z.toJSONSchema(z.object({ items: z.array(item) }), { io: 'input' }));
  const accepts = (item) => z.fromJSONSchema(schema).safeParse({ items: [item] }).success;

  expect(accepts({ default: 'a', line: null, tags: null })).toBe(true);
  expect(accepts({ default: 'a', line: 1, tags: ['b'] })).toBe(true);
  expect(accepts({ default: null, line: 1, tags: [] })).toBe(false);
  expect(accepts({ default: 'a', line: 1 })).toBe(false);
  expect(accepts({ default: 'a', line: 1, tags: [], extra: 1 })).toBe(false);
});

const nodesOf = (schema) => [
  schema,
  ...[...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items ?? []].flat().flatMap(nodesOf),
];

// What both OpenAI, for fine-tuned models too, and Anthropic document for their structured outputs.
test.each(Object.entries({ reviewSchema, synthesisSchema, assessmentSchema, planSchema }))(
  '%s keeps to the subset that providers take',
  (_, schema) => {
    const keywords = [
      'type',
      'description',
      'enum',
      'properties',
      'required',
      'additionalProperties',
      'items',
      'anyOf',
    ];
    for (const node of nodesOf(strict(schema))) {
      expect((node.anyOf ?? [node]).map(({ type }) => type)).not.toContain(undefined);
      if (node.type === 'object')
        expect(node).toMatchObject({ required: Object.keys(node.properties), additionalProperties: false });
    }
    for (const sent of [strict(schema), portable(schema)]) {
      expect(sent.type).toBe('object');
      expect(keywords).toEqual(expect.arrayContaining(nodesOf(sent).flatMap(Object.keys)));
    }
  },
);

test.each([
  ['429: {"message":"Slow down"}', 429],
  ['401 {"type":"error"}', 401],
  ['OpenAI API error (403): Forbidden', 403],
  ['{"error":{"code":429,"status":"RESOURCE_EXHAUSTED"}}', 429],
  ['You have hit your ChatGPT usage limit (plus plan).', 429],
  ['400: the prompt has 429 images', 400],
  ['Connection error after 401 ms: rate limit?', undefined],
])("the status in pi's error %s is %s", (message, status) => {
  expect(errorIn(message).status).toBe(status);
});
