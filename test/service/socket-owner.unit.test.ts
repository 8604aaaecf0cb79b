import { expect, test } from '@jest/globals';
import { ownerOf } from '../../src/service/socket-owner.js';

const row = (from, to, uid, inode) =>
  `   7: ${from} ${to} 01 00000000:00000000 00:00000000 00000000 ${String(uid).padStart(5)}        0 ${inode} 1 0000 20\n`;
const [CLIENT, SERVER, MAPPED] = ['0100007F:C350', '0100007F:1C41', '0000000000000000FFFF0000'];

test.each([
  ["the client's, and not the server's end", row(SERVER, CLIENT, 1000, 5) + row(CLIENT, SERVER, 1001, 6), 1001],
  ['that of a socket for both IP versions', row(MAPPED + CLIENT, MAPPED + SERVER, 123_456, 6), 123_456],
  ['nobody, for the same port of another address', row('0200007F:C350', SERVER, 1000, 6), undefined],
  ['nobody, and not root, once the client has closed it', row(CLIENT, SERVER, 0, 0), undefined],
])("a connection's owner is %s", (_, table, uid) => {
  expect(ownerOf(table, { address: '127.0.0.1', port: 50_000, to: 7233 })).toBe(uid);
});
