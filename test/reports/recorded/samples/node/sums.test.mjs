import assert from 'node:assert';
import { describe, it } from 'node:test';

describe('sums', () => {
  it('adds', () => {});
  it('adds', () => {});
  describe('large', () => {
    it('doubles', () => {});
    it('carries', () => assert.strictEqual(5 + 5, 11));
  });
  it.skip('divides', () => {});
  it('rounds', { todo: true }, () => assert.fail('not yet'));
});
