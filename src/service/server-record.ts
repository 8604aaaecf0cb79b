import { readRecord, replaceFile } from '../files/records.js';
import type { Identity } from '../process/identity.js';
import { isAlive, serviceFile } from './daemon.js';

export const LOOPBACK = '127.0.0.1';

export interface Ports {
  grpc: number;
  ui: number;
}

/** It outlives the server, whose successor takes the same ports. */
export interface ServerRecord {
  identity: Identity;
  ports: Ports;
  ready: boolean;
}

export const addressOf = (ports: Ports): string => `${LOOPBACK}:${ports.grpc}`;
export const uiOf = (ports: Ports): string => `http://${LOOPBACK}:${ports.ui}`;

export const serverLog = (home: string): string => serviceFile(home, 'temporal.log');

export const readServer = (home: string) => readRecord<ServerRecord>(serviceFile(home, 'temporal.json'));

export const writeServer = (home: string, record: ServerRecord): Promise<void> =>
  replaceFile(serviceFile(home, 'temporal.json'), JSON.stringify(record));

export function liveServer(home: string): ServerRecord | undefined {
  const record = readServer(home);
  return record && isAlive(record.identity) ? record : undefined;
}
