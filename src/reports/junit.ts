import { SaxesParser } from 'saxes';
import type { FailingTest } from '../domain/check.js';
import { MESSAGE_LENGTH, type TestStatus, type TestTally } from './tally.js';

type Attributes = Record<string, string | undefined>;
type Case = FailingTest & { status: TestStatus };

/** A case's own children decide it. Those of earlier attempts, such as flakyFailure and rerunError, do not. */
const STATUS_OF = new Map<string, TestStatus>([
  ['failure', 'failed'],
  ['error', 'errored'],
  ['skipped', 'skipped'],
]);

/** XML forbids the terminal codes that runners copy into their reports all the same. */
const HARMLESS = /disallowed character\.|malformed character entity/;

const MAX_DEPTH = 200;

/** Counts the cases of a JUnit XML report, whatever its headers say. Throws when it is not a whole report. */
export async function readJunit(chunks: AsyncIterable<string>, tally: TestTally): Promise<void> {
  const parser = new SaxesParser();
  const suites: string[] = [];
  let depth = 0;
  let current: Case | undefined;
  let detail: { headline: string; text: string } | undefined;
  // Go's test names are unique, so there a repeated name is a rerun. Elsewhere it is another test.
  let lastAttempts: Map<string, Case> | undefined;

  parser.on('error', (error) => {
    if (!HARMLESS.test(error.message)) throw new Error(`it is cut off or is not valid XML (${error.message})`);
  });

  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new Error(`it is nested over ${MAX_DEPTH} deep`);
    const status = STATUS_OF.get(name);
    if (name === 'testsuites') suites.push('');
    else if (name === 'testsuite') suites.push(attributes.name ?? '');
    else if (suites.length === 0) throw new Error(`it is not JUnit XML: it starts with <${name.slice(0, 40)}>`);
    else if (name === 'property' && attributes.name === 'go.version') lastAttempts ??= new Map();
    else if (name === 'testcase') current = { name: nameOf(attributes, suites), status: 'passed', message: '' };
    // node:test marks a failing TODO as both skipped and failed, in that order.
    else if (current?.status === 'passed' && status) {
      current.status = status;
      detail = { headline: attributes.message ?? '', text: '' };
    }
  });

  const onText = (text: string) => {
    if (detail && detail.text.length < MESSAGE_LENGTH) detail.text += text;
  };
  parser.on('text', onText);
  parser.on('cdata', onText);

  parser.on('closetag', ({ name }) => {
    depth--;
    if (current && detail && STATUS_OF.has(name)) {
      current.message = messageFrom(detail.headline, detail.text);
      detail = undefined;
    } else if (current && name === 'testcase') {
      if (lastAttempts) lastAttempts.set(current.name, current);
      else tally.count(current.status, current);
      current = undefined;
    } else if (name === 'testsuite' || name === 'testsuites') {
      for (const attempt of lastAttempts?.values() ?? []) tally.count(attempt.status, attempt);
      lastAttempts = undefined;
      suites.pop();
    }
  });

  for await (const chunk of chunks) parser.write(chunk);
  parser.close();
}

function nameOf({ classname, name = '' }: Attributes, suites: string[]): string {
  // node:test gives every case the class "test".
  const owners = classname && classname !== 'test' ? [classname] : suites;
  return [...owners.filter((owner) => owner && owner !== name), name].join(' > ');
}

/** Runners put the reason in the attribute, in the text or in both. */
function messageFrom(headline: string, text: string): string {
  const squeezed = (words: string) => words.slice(0, MESSAGE_LENGTH).replace(/\s/g, '');
  return squeezed(text).includes(squeezed(headline)) ? text : `${headline}\n${text}`;
}
