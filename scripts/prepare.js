// npm runs this after installing a checkout's dependencies, and before it packs one.
import { existsSync } from 'node:fs';

// For a global install from git, npm leaves out the build's tools, and then links to a clone that it deletes.
if (process.env.npm_config_global === 'true' && !existsSync(new URL('../node_modules', import.meta.url))) {
  console.error(`npm cannot build Gaffer during a global install.
From a git URL: npm install --global "$(npm pack --silent git+URL)"
In a clone:     npm ci && npm install --global .`);
  process.exit(1);
}

await import('./build.js');
