// Builds the programs in dist/bin. Node starts one bundle much sooner than it resolves a tree of modules, and sooner
// still with V8's compiled code. So each program is a launcher, its bundle, and that code.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { noticesFor } from './notices.js';

/** Temporal's packages hold a native module and start threads from their own files. The rest are seldom loaded. */
const NOT_BUNDLED = ['@temporalio/*', '@octokit/*', '@gitbeaker/*', 'saxes', 'tap-parser', 'undici'];

/** Zod's messages in other languages are never shown, but they are over half of it. */
const englishZod = {
  name: 'english-zod',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

/** V8 passes over code that another version of it has compiled. */
const launcher = (name) => `#!/usr/bin/env node
const { readFileSync } = require('node:fs');
const filename = __dirname + '/${name}.bundle.js';
const cachedData = readFileSync(__dirname + '/${name}.compiled');
const script = new (require('node:vm').Script)(readFileSync(filename, 'utf8'), { filename, cachedData });
script.runInThisContext()(require, module, require('node:url').pathToFileURL(filename).href);
`;

/** `rehearsal` gives the arguments of a harmless start in a scratch folder. What that runs is kept compiled. */
export async function buildProgram(name, entry, rehearsal) {
  const file = resolve('dist/bin', name);
  await mkdir('dist/bin', { recursive: true });
  await writeFile('dist/bin/package.json', JSON.stringify({ type: 'commonjs' }));
  const { metafile } = await build({
    entryPoints: [entry],
    outfile: `${file}.bundle.js`,
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    external: NOT_BUNDLED,
    plugins: [englishZod],
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "(function (require, module, bundleUrl) { 'use strict';" },
    footer: { js: '})' },
    metafile: true,
  });
  const notices = await noticesFor(metafile);
  if (notices) await writeFile(`${file}.licenses.txt`, notices);
  await writeFile(`${file}.js`, launcher(name), { mode: 0o755 });
  await writeFile(`${file}.compiled`, '');
  if (rehearsal) await rehearse(file, launcher(name), rehearsal);
}

async function rehearse(file, source, rehearsal) {
  const cwd = await mkdtemp(join(tmpdir(), 'gaffer-build-'));
  const save = `require('node:fs').writeFileSync(${JSON.stringify(`${file}.compiled`)}, script.createCachedData())`;
  await writeFile(`${file}.rehearsal.js`, source.replace('\n', `\nprocess.on('exit', () => ${save});\n`));
  const env = { PATH: process.env.PATH, HOME: cwd, GAFFER_HOME: cwd, GIT_CEILING_DIRECTORIES: tmpdir() };
  const args = await rehearsal(cwd);
  await execa(process.execPath, [`${file}.rehearsal.js`, ...args], { cwd, env, extendEnv: false, reject: false });
  await Promise.all([rm(cwd, { recursive: true }), rm(`${file}.rehearsal.js`)]);
}
