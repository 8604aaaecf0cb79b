import { after, describe, it } from 'node:test';

describe('store', () => {
  after(() => {
    throw new Error('cannot close');
  });
  it('opens', () => {});
});
