import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

/** Claude Code asks this when its rules neither allow nor deny a tool call. */
export interface PermissionRequest {
  subtype: string;
  tool_name: string;
  input: { file_path?: string; notebook_path?: string };
  blocked_path?: string;
  /** A chain of shell commands has a type of its own, and is never allowed: only its first obstacle is told. */
  decision_reason_type?: string;
  /** Set when a rule of the user's asks for approval. */
  matched_ask_rule?: unknown;
}

/**
 * Claude Code asks before it edits a file that it thinks sensitive, such as `.npmrc` or one in `.husky/`. In a coder's
 * worktree that is ordinary work, which the checks and reviewers will see.
 */
export function isEditInWorktree(request: PermissionRequest, worktree: string): boolean {
  const path = request.blocked_path ?? request.input.file_path ?? request.input.notebook_path;
  if (request.decision_reason_type !== 'safetyCheck' || request.matched_ask_rule || !path) return false;
  return realPath(resolve(worktree, path)).startsWith(realPath(worktree) + sep);
}

/** Follows links, as far as the path exists yet. */
const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
