import { statSync, truncateSync } from 'node:fs';
import { launchFiles } from './records.js';

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Cuts a launch's output back to the limit. Answers with its size before the cut. */
export function limitOutput(dir: string, limit: number): number {
  const { stdout, stderr } = launchFiles(dir);
  const [out, err] = [sizeOf(stdout), sizeOf(stderr)];
  if (out + err > limit) {
    // A flood in one file leaves the other its half.
    const keptErr = Math.min(err, Math.max(limit - out, Math.floor(limit / 2)));
    if (err > keptErr) truncateSync(stderr, keptErr);
    if (out > limit - keptErr) truncateSync(stdout, limit - keptErr);
  }
  return out + err;
}
