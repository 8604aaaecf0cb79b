import { expect, test } from '@jest/globals';
import { plainText, withoutCommands } from '../../src/forge/own-text.js';

const shown = (text) => text.replaceAll('\u200b', '|');

test.each([
  ['Fixes #7 for @name', 'Fixes #|7 for @|name'],
  ['closes GH-7, !8 and https://example.com/issues/9', 'closes GH|-7, !|8 and https:|//example.com/issues/9'],
  ['[skip ci] [CI SKIP] [no ci] [skip actions] [ci_skip]', '[|skip ci] [|CI SKIP] [|no ci] [|skip actions] [|ci_skip]'],
  ['skip-checks: true', 'skip|-checks: true'],
  ['WIP: weeks', 'W|IP: weeks'],
  ['[Draft] weeks', '[D|raft] weeks'],
  ['Draft a plan for C# [skip it]!', 'Draft a plan for C# [skip it]!'],
])('as a title, %s only says what it says', (text, plain) => {
  expect(shown(plainText(text))).toBe(plain);
});

test.each([
  ['It fixes #7 [skip ci]', 'It f|ixes #7 [|skip ci]'],
  ['Closes: acme/widgets#7', 'C|loses: acme/widgets#7'],
  ['implementing issue https://example.com/a/b/-/issues/7', 'i|mplementing issue https://example.com/a/b/-/issues/7'],
  ['Fix the colour #123456, @name', 'Fix the colour #123456, @name'],
])('in a block of code, %s is changed only where it would act', (text, inert) => {
  expect(shown(withoutCommands(text))).toBe(inert);
});
