import { copyFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { packageFile } from '../../dist/files/package.js';
import { load } from '../world/load.js';
import { World } from '../world/world.js';

const PROGRAMS = {
  gaffer: 'cli/main',
  worker: 'worker/main',
  keeper: 'process/keeper',
  spawner: 'spawn/spawner',
  lander: 'git/lander',
  client: 'client/index',
};

const throughPs = {
  name: 'processes through ps',
  setup(bundler) {
    bundler.onLoad({ filter: /process\/proc-table\.js$/ }, () => ({
      contents: `import { psTable } from './ps-table.js'; export const procTable = () => psTable('this-boot');`,
    }));
  },
};

/** A world with a build of its own, which knows processes only through `ps`, as Gaffer does on macOS. */
export class PsWorld extends World {
  async open(options) {
    await super.open(options);
    const root = join(this.dir, 'build');
    this.programs = join(root, 'dist', 'bin');
    await build({
      entryPoints: Object.entries(PROGRAMS).map(([out, path]) => ({ out, in: packageFile(`dist/${path}.js`) })),
      outdir: this.programs,
      bundle: true,
      splitting: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
      plugins: [throughPs],
    });
    for (const name of ['node_modules', 'prompts', 'python', 'dist/workflow-bundle.js', 'dist/service']) {
      await symlink(packageFile(name), join(root, name));
    }
    await copyFile(packageFile('package.json'), join(root, 'package.json'));
    await this.client.close();
    this.client = await (await load(join(this.programs, 'client.js'))).connect({ env: this.env });
    return this;
  }

  gaffer(args, options) {
    return this.exec(process.execPath, [join(this.programs, 'gaffer.js'), ...args], options);
  }
}
