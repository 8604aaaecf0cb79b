import type { ForgeKind } from '../domain/config.js';
import type { Forge } from './forge.js';
import type { Submitter } from './http/connection.js';
import { locate } from './location.js';
import type { Tracker } from './tracker.js';

export interface Origin extends Submitter {
  remoteUrl: string | undefined;
  /** What git's `insteadOf` makes of that URL. */
  rewrittenUrl?: string;
  /** Needed only where the remote's host does not tell. */
  kind?: ForgeKind;
}

/** Where a repository's pull requests and issues are. */
export interface Hosting {
  forge: Forge;
  tracker: Tracker;
}

/** Finds the repository and the token. It sends no request, and loads only that forge's client. */
export async function openHosting({ remoteUrl = '', rewrittenUrl, kind, ...submitter }: Origin): Promise<Hosting> {
  const urls = [remoteUrl, rewrittenUrl || remoteUrl];
  const location = await locate(urls, kind, submitter);
  if (!location) return (await import('./github/index.js')).openGitHub(urls, submitter);
  if (location.kind === 'gitea') return (await import('./gitea/index.js')).openGitea(location, submitter);
  return (await import('./gitlab/index.js')).openGitLab(location, submitter);
}
