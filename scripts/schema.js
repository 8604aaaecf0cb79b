// Writes gaffer.schema.json from the zod schema, or to the file named.
import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const contents = `
  import { z } from 'zod';
  import { ConfigFile } from './src/config/schema.ts';
  export default z.toJSONSchema(ConfigFile, { io: 'input', target: 'draft-7' });
`;
const { outputFiles } = await build({
  stdin: { contents, resolveDir: root },
  bundle: true,
  format: 'esm',
  write: false,
});
const { default: schema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
const file = process.argv[2] ?? `${root}gaffer.schema.json`;
await writeFile(file, `${JSON.stringify({ title: 'gaffer.toml', ...schema }, null, 2)}\n`);
