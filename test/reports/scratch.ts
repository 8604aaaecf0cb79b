import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from '@jest/globals';
import { readEvidence } from '../../src/reports/evidence.js';

export const RECORDED = fileURLToPath(new URL('recorded', import.meta.url));
export const recorded = (name) => readFileSync(join(RECORDED, 'output', name), 'utf8');
export const counts = (passed, failed, errored, skipped) => ({ passed, failed, errored, skipped });

const root = mkdtempSync(join(tmpdir(), 'gaffer-reports-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new folder with these files in it. */
export function folder(files = {}) {
  const dir = mkdtempSync(join(root, 'check-'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

const readIn = (cwd, report?, since = 0) => readEvidence({ log: join(cwd, 'log'), cwd, report, since });

export async function evidenceIn(cwd, report?, since = 0) {
  const { roster: _, ...evidence } = await readIn(cwd, report, since);
  return evidence;
}

export const rosterOf = async (name) =>
  (await readIn(folder({ log: recorded(name) }), name.endsWith('.log') ? undefined : 'log')).roster;
export const fromLog = (log) => evidenceIn(folder({ log }));
export const fromReport = (report) => evidenceIn(folder({ report }), 'report');
