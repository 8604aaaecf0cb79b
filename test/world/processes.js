import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { identify } from '../../dist/process/identity.js';

/** Waits until `look` answers with something truthy. */
export async function eventually(look, { withinMs = 100_000, everyMs = 25 } = {}) {
  // Made here, so that its stack names the wait that failed.
  const failure = new Error(`This never came true: ${look}`);
  for (const end = Date.now() + withinMs; Date.now() < end; await sleep(everyMs)) {
    const found = await look();
    if (found) return found;
  }
  throw failure;
}

export const isAlive = (pid) => identify(pid) !== undefined;

export async function kill(pid) {
  if (!(pid > 1)) throw new Error('There is no process to kill.');
  process.kill(pid, 'SIGKILL');
  await eventually(() => !isAlive(pid));
}

/** The live processes whose arguments hold `text`. A keeper writes its exit record just before it goes. */
export async function processesNaming(text) {
  let found;
  const look = async () => {
    const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { lines: true });
    found = stdout.filter((line) => line.includes(text) && !/^\s*\d+\s+Z/.test(line));
    return found.length === 0;
  };
  await eventually(look, { withinMs: 5000 }).catch(() => {});
  return found;
}

/** Waits until a running command's stream has carried `text`. */
export function printed(stream, text) {
  let seen = '';
  return new Promise((resolve, reject) => {
    stream.on('data', (chunk) => {
      seen += chunk;
      if (seen.includes(text)) resolve();
    });
    stream.on('end', () => reject(new Error(`The command never printed "${text}":\n${seen}`)));
  });
}
