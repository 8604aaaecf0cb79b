// Another process that uses a lock: `count` increments a file under it, anything else is a script to start and hold on.
import { spawn } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { holderEnv, withLock } from '../../src/process/lock.js';

const [job] = process.argv.slice(2);

if (job === 'count') {
  for (let turn = 0; turn < 40; turn++) {
    await withLock('lock', async () => writeFile('count', `${await readFile('count', 'utf8')}.`));
  }
} else {
  await withLock('lock', async () => {
    spawn('bash', ['-c', job], { env: { ...process.env, ...holderEnv() }, stdio: 'ignore' });
    await sleep(600_000);
  });
}
