// Debian's packages for a user who is not root: apt fetches them into a folder of ours, and they are unpacked there.
import { existsSync, readdirSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';

const run = execa({ stdio: ['ignore', 'ignore', 'inherit'] });

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Unpacks packages into `folder`, with those that they need and the machine lacks. Answers with a script that runs
 * `program`, a path in one of them, or with nothing if none has such a file.
 */
export async function unpackDebian(folder, { packages, program }) {
  const [apt, root] = [join(folder, 'apt'), join(folder, 'root')];
  await rm(folder, { recursive: true, force: true });
  for (const part of ['lists', 'archives']) await mkdir(join(apt, part, 'partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${apt}/lists`, `Dir::Cache=${apt}`, 'Debug::NoLocking=true'];
  const options = ['--quiet', ...settings.flatMap((setting) => ['--option', setting])];
  await run`apt-get ${options} update`;
  await run`apt-get ${options} install --download-only --reinstall --yes --no-install-recommends ${packages}`;
  for (const file of readdirSync(join(apt, 'archives')).filter((each) => each.endsWith('.deb'))) {
    await run`dpkg-deb --extract ${join(apt, 'archives', file)} ${root}`;
  }
  await rm(apt, { recursive: true });
  if (!existsSync(join(root, program))) return undefined;

  const script = join(folder, 'run');
  const variables = { LD_LIBRARY_PATH: libraryFolders(root).join(':'), ...(await fontsIn(folder, root)) };
  const exports = Object.entries(variables).map(([variable, value]) => `export ${variable}=${quoted(value)}\n`);
  await writeFile(script, `#!/bin/sh\n${exports.join('')}exec ${quoted(join(root, program))} "$@"\n`, { mode: 0o755 });
  return script;
}

/** Some libraries, such as PulseAudio's, look for others in a folder that they name by its usual path. */
function libraryFolders(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true });
  return [...new Set(files.filter(({ name }) => /^lib.*\.so\b/.test(name)).map(({ parentPath }) => parentPath))];
}

/** On a machine without fonts, a browser shows no text. */
async function fontsIn(folder, root) {
  const fonts = join(root, 'usr/share/fonts');
  if (!existsSync(fonts)) return {};
  const file = join(folder, 'fonts.conf');
  const dirs = `<dir>/usr/share/fonts</dir><dir prefix="relative">root/usr/share/fonts</dir>`;
  await writeFile(file, `<fontconfig>${dirs}<cachedir prefix="xdg">fontconfig</cachedir></fontconfig>\n`);
  return { FONTCONFIG_FILE: file };
}
