// Builds dist/ unless it was built from the source as it is now, so that no test can pass on older code.
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { glob } from 'tinyglobby';

const cwd = fileURLToPath(new URL('..', import.meta.url));
const stamp = join(cwd, 'dist/.source');

export async function sourceDigest() {
  const hash = createHash('sha256');
  const files = await glob(['src/**', 'scripts/{build,programs}.js', 'tsconfig.json', 'package-lock.json'], { cwd });
  for (const file of files.sort()) hash.update(file).update(await readFile(join(cwd, file)));
  return hash.digest('hex');
}

export const markBuilt = (digest) => writeFile(stamp, digest);

export default async function freshBuild() {
  if ((await readFile(stamp, 'utf8').catch(() => '')) === (await sourceDigest())) return;
  await execa(process.execPath, ['scripts/build.js'], { cwd, stdio: 'inherit' });
}
