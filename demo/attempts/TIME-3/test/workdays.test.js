import assert from 'node:assert/strict';
import { test } from 'node:test';
import { workdays } from '../src/workdays.js';

test('counts eight hours as a day', () => assert.equal(workdays(12 * 3600), 1.5));
