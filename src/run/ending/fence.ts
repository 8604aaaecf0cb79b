import { type Ending, EXPIRED } from '../../domain/outcome.js';
import type { OpenRun } from '../open-run.js';

/** Forbids any further launch or delivery. The first reason stands, and past the deadline that was the deadline. */
export function fence(run: OpenRun, proposed: Ending): Promise<Ending> {
  const reason = Date.now() >= run.deadline && proposed.reason !== 'moved' ? EXPIRED : proposed;
  return run.folder.keepFirst('ending', { ...reason, message: run.redact(reason.message) });
}
