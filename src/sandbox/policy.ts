import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../domain/sandbox.js';
import type { Link } from './paths.js';

/** All that the warden needs to start one launch. It is stored in the launch's folder, so it holds no secret. */
export interface Policy extends Pick<Sandbox, 'network' | 'ports'> {
  argv: string[];
  cwd: string;
  programs: { bwrap?: string; socat?: string };
  /** Real paths. Nothing else is there inside. */
  read: string[];
  write: string[];
  /** Stay unreadable although they lie in a folder of `read`. */
  hide: string[];
  /** What HOME is inside, and what it stands in for. */
  home: { inside: string; outside: string };
  /** Made from inside, where a link that an earlier launch has planted leads nowhere that matters. */
  links: Link[];
  files: { path: string; text: string }[];
  /** `lent` lies outside, and holds what was last put in `copy`. */
  logins: { original: string; copy: string; lent: string }[];
  /** Hosts that the user's settings name, which may have a private address. */
  ownHosts: string[];

  // The rest is for wording a denial.
  granted: Sandbox;
  gaffers: string[];
  providerPorts: number[];
  /** The names of the variables that were kept out. */
  withheld: string[];
}

export interface Refusal {
  host: string;
  port: number;
  /** Whether it is one that no entry in `network` opens. */
  isThisMachine: boolean;
}

/** A line of the warden's log. */
export interface WardenNote {
  refused?: Refusal;
  /** The sandbox has started, and its command is about to. */
  entered?: true;
  /** The last line: the sandbox held until its command had ended. */
  held?: true;
}

export const wardenFiles = (dir: string): { policy: string; log: string } => ({
  policy: join(dir, 'sandbox.json'),
  log: join(dir, 'sandbox.jsonl'),
});

export const isConfined = (dir: string): boolean => existsSync(wardenFiles(dir).policy);

/**
 * Put before the name of each variable that is meant for the command. Until the command starts they must mean nothing:
 * PATH and LD_LIBRARY_PATH can lead into the worktree.
 */
export const INSIDE = 'GAFFER_INSIDE_';
