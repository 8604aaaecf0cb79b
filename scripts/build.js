// Builds dist/: the library, the programs in dist/bin, and the workflow bundle.

import { mkdir, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { execa } from 'execa';
import { markBuilt, sourceDigest } from './fresh-build.js';
import { noticesFor } from './notices.js';
import { buildProgram } from './programs.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** With `false` for bubblewrap, it draws up a sandbox and starts none. */
async function rehearseWarden(dir) {
  const lists = Object.fromEntries(['hide', 'links', 'files', 'logins', 'ports'].map((name) => [name, []]));
  const policy = { argv: ['true'], cwd: dir, programs: { bwrap: 'false' }, read: ['/usr'], write: [dir], home: {} };
  await writeFile(`${dir}/sandbox.json`, JSON.stringify({ ...policy, ...lists }));
  return [dir, `${dir}/scratch`];
}

const parts = {
  library: () => execa('tsc', { preferLocal: true, stdio: 'inherit' }),
  gaffer: () => buildProgram('gaffer', 'src/cli/main.ts', () => ['run', 'Rehearse.']),
  warden: () => buildProgram('warden', 'src/sandbox/warden.ts', rehearseWarden),
  driver: () => buildProgram('driver', 'src/agents/driver.ts', () => ['none', 'none']),
  worker: () => buildProgram('worker', 'src/worker/main.ts'),
  keeper: () => buildProgram('keeper', 'src/process/keeper.ts'),
  spawner: () => buildProgram('spawner', 'src/spawn/spawner.ts'),
  lander: () => buildProgram('lander', 'src/git/lander.ts'),
  async dashboard() {
    const { metafile } = await build({
      entryPoints: {
        main: 'src/web/app/main.tsx',
        style: 'src/web/app/styles/index.css',
        icon: 'src/web/app/icon.svg',
      },
      outdir: 'dist/web/assets',
      publicPath: '/assets',
      loader: { '.svg': 'copy', '.woff2': 'file' },
      bundle: true,
      minify: true,
      format: 'esm',
      target: 'es2023',
      metafile: true,
    });
    await writeFile('dist/web/assets/licenses.txt', await noticesFor(metafile));
  },
  async workflows() {
    const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
    const { code } = await bundleWorkflowCode({
      workflowsPath: fileURLToPath(new URL('../src/workflows/index.ts', import.meta.url)),
      payloadConverterPath: fileURLToPath(new URL('../src/workflows/payloads.ts', import.meta.url)),
      logger: new DefaultLogger('WARN'),
    });
    await mkdir('dist', { recursive: true });
    await writeFile('dist/workflow-bundle.js', code);
  },
};

const digest = await sourceDigest();
await rm('dist', { recursive: true, force: true });
await Promise.all(Object.values(parts).map((part) => part()));
await markBuilt(digest);
