import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDuration } from '../src/format.js';

test('leaves out empty units', () => assert.equal(formatDuration(5400), '1h30m'));
test('writes zero', () => assert.equal(formatDuration(0), '0s'));
