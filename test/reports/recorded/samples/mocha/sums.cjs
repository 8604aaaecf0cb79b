const assert = require('node:assert');

describe('sums', () => {
  it('adds', () => {});
  it('adds', () => {});
  describe('large', () => {
    it('doubles', () => {});
    it('carries', () => assert.strictEqual(5 + 5, 11));
  });
  it.skip('divides', () => {});
  it('rounds');
});
