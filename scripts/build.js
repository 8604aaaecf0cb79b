// Builds dist/: the library, the programs in dist/bin, and the workflow bundle.

import { mkdir, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { execa } from 'execa';
import { markBuilt, sourceDigest } from './fresh-build.js';
import { noticesFor } from './notices.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** Temporal's packages hold a native module and start threads from their own files. The rest are seldom loaded. */
const NOT_BUNDLED = ['@temporalio/*', '@octokit/*', '@gitbeaker/*', 'saxes', 'tap-parser', 'undici'];

/** Zod's messages in other languages are never shown, but they are over half of it, and every command would parse them. */
const englishZod = {
  name: 'english-zod',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

// Node starts a bundle much sooner than it resolves a tree of modules, and a keeper starts for every process.
const program = (name, entry, more) => async () => {
  const { metafile } = await build({
    entryPoints: { [name]: entry },
    outdir: 'dist/bin',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: NOT_BUNDLED,
    plugins: [englishZod],
    // For the CommonJS packages among them.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    metafile: true,
    ...more,
  });
  const notices = await noticesFor(metafile);
  if (notices) await writeFile(`dist/bin/${name}.licenses.txt`, notices);
};

/** As CommonJS a keeper starts sooner: Node needs no module loader, and loads its own modules lazily. */
const LIGHT = {
  splitting: false,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  banner: {},
  logOverride: { 'empty-import-meta': 'silent' },
};

const parts = {
  library: () => execa('tsc', { preferLocal: true, stdio: 'inherit' }),
  gaffer: program('gaffer', 'src/cli/main.ts'),
  worker: program('worker', 'src/worker/main.ts'),
  keeper: program('keeper', 'src/process/keeper.ts', LIGHT),
  spawner: program('spawner', 'src/spawn/spawner.ts'),
  warden: program('warden', 'src/sandbox/warden.ts'),
  driver: program('driver', 'src/agents/driver.ts'),
  lander: program('lander', 'src/git/lander.ts'),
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
