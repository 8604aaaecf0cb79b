// Installs the agent programs that the tests drive into .tools/agents. They are too large for package.json.
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const pinned = fileURLToPath(new URL('../test/agents/programs', import.meta.url));
const folder = fileURLToPath(new URL('../.tools/agents', import.meta.url));
// Written last, and inside node_modules, so that neither a broken-off install nor a deleted one counts.
const receipt = join(folder, 'node_modules', '.installed');

const wanted = `${process.platform} ${process.arch}\n${await readFile(join(pinned, 'package-lock.json'), 'utf8')}`;

if ((await readFile(receipt, 'utf8').catch(() => '')) !== wanted) {
  console.error('Installing the agent programs for the tests into .tools/agents (about 1.6 GB, once).');
  await cp(pinned, folder, { recursive: true });
  await execa('npm', ['install', '--no-audit', '--no-fund', '--loglevel=error'], { cwd: folder, stdio: 'inherit' });
  await writeFile(receipt, wanted);
}
