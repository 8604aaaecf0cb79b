import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const pinned = fileURLToPath(new URL('.', import.meta.url));
const folder = fileURLToPath(new URL('../../.tools/peer', import.meta.url));

/** Installs the pinned Sandcastle outside the project's own packages, with the program that drives it. */
export async function installPeer() {
  await cp(pinned, folder, { recursive: true });
  await execa('npm', ['ci', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'], { cwd: folder });
  const { dependencies } = JSON.parse(await readFile(join(pinned, 'package.json'), 'utf8'));
  return { program: join(folder, 'task.js'), version: dependencies['@ai-hero/sandcastle'] };
}
