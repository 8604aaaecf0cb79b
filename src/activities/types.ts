import type { Client } from '@temporalio/client';
import type { HeldSeat } from '../domain/board-interface.js';
import type { Env } from '../git/git.js';
import type { Home } from '../store/home.js';
import type { createActivities } from './index.js';

/** What the activities of one host are built from. */
export interface Host {
  home: Home;
  client: Client;
  /** Names the Temporal server in runs' specs. */
  server: string;
  /** The environment of runs that are started through Temporal. */
  env: Env;
  /** How many coders this host runs at once. */
  coders: number;
}

export interface AtRound {
  id: string;
  round: number;
  seat?: HeldSeat;
}

export type Activities = ReturnType<typeof createActivities>;
