import { endianness } from 'node:os';

const hex = (number: number, digits: number) => number.toString(16).toUpperCase().padStart(digits, '0');

function word(bytes: number[]): string {
  return (endianness() === 'LE' ? bytes.toReversed() : bytes).map((byte) => hex(byte, 2)).join('');
}

/** The user whose socket at `address` and `port` is connected `to` a port of 127.0.0.1, by /proc/net/tcp or tcp6. */
export function ownerOf(
  table: string,
  { address, port, to }: { address: string; port: number; to: number },
): number | undefined {
  const inIPv6 = `(?:0{16}${word([0, 0, 255, 255])})?`;
  const end = (ip: string, number: number) => `${inIPv6}${word(ip.split('.').map(Number))}:${hex(number, 4)}`;
  // A socket that its program has closed has the inode 0, and may show as root's whoever had it.
  const row = new RegExp(`: ${end(address, port)} ${end('127.0.0.1', to)} (?:\\S+ +){4}(\\d+) +\\d+ [1-9]`);
  const uid = row.exec(table)?.[1];
  return uid === undefined ? undefined : Number(uid);
}
