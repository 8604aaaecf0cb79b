import { realpathSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { packageFile } from '../../dist/files/package.js';

/** Stands for the scratch folder in which a recording was made. */
export const SCRATCH = '/scratch';

/** Takes the recording machine's paths and names out of text, and out of history events with their payloads. */
export function anonymous(world) {
  const names = [
    [world.dir, SCRATCH],
    [realpathSync(packageFile('node_modules')), '/gaffer/node_modules'],
    [packageFile(''), '/gaffer/'],
    [world.env.GAFFER_TEMPORAL_CLI, 'temporal'],
    [process.execPath, 'node'],
    [`${homedir()}/`, '/home/'],
    [`@${hostname()}`, '@build-1'],
  ];
  const text = (given) =>
    names
      .reduce((result, [name, instead]) => result.replaceAll(name, instead), given)
      .replace(/("boot": ?")[^"]*/g, '$1a-boot')
      // What made a history long enough to continue as new. Its events still say that it was.
      .replace(/x{1000,}/g, 'x');

  function payload(base64) {
    const bytes = Buffer.from(base64, 'base64');
    const decoded = bytes.toString();
    return Buffer.from(decoded).equals(bytes) ? Buffer.from(text(decoded)).toString('base64') : base64;
  }
  const field = (key, value) => (key === 'data' && typeof value === 'string' ? payload(value) : value);
  return { text, event: (event) => text(JSON.stringify(event, field)) };
}
