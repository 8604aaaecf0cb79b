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
  /** What lets only this user in. It is known once the server is ready. */
  relay?: Identity;
  /** Why there is no relay. */
  exposed?: string;
}

/** Version 0.2 left its server open to every account, whether it had to or not. */
export const isOutdated = ({ ready, relay, exposed }: ServerRecord): boolean => ready && !relay && !exposed;

/** What a user must know of a live server that other accounts can reach. */
export function exposureOf(home: string): string | undefined {
  const server = liveServer(home);
  if (!server?.ready || server.relay) return undefined;
  const reason = server.exposed ?? 'an older Gaffer started it';
  return `Every account on this machine can read and stop runs through Temporal, since ${reason}.`;
}

export const addressOf = (ports: Ports): string => `${LOOPBACK}:${ports.grpc}`;
export const uiOf = (ports: Ports): string => `http://${LOOPBACK}:${ports.ui}`;

export const serverLog = (home: string): string => serviceFile(home, 'temporal.log');

export const readServer = (home: string) => readRecord<ServerRecord>(serviceFile(home, 'temporal.json'));

export const writeServer = (home: string, record: ServerRecord): Promise<void> =>
  replaceFile(serviceFile(home, 'temporal.json'), JSON.stringify(record));

export function liveServer(home: string): ServerRecord | undefined {
  const record = readServer(home);
  return record && isAlive(record.identity) && (!record.relay || isAlive(record.relay)) ? record : undefined;
}
