import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quoted } from '../world/index.js';

/** `files` after some changes, each of which maps a path to a text, a [from, to] edit, or null for a deletion. */
function applied(files, changes) {
  const changed = {};
  for (const [path, change] of changes.flatMap(Object.entries)) {
    const text = changed[path] ?? files[path];
    if (Array.isArray(change) && text.replace(...change) === text) throw new Error(`${path} has no "${change[0]}".`);
    changed[path] = Array.isArray(change) ? text.replace(...change) : change;
  }
  return changed;
}

/** A shell command that makes these changes to `files`. */
export function making(world, files, ...changes) {
  const dir = world.path('change');
  mkdirSync(dir);
  const removals = Object.entries(applied(files, changes)).flatMap(([path, text]) => {
    if (text === null) return [`rm -f ${quoted(path)}`];
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
    return [];
  });
  return [...removals, `cp -R ${dir}/. .`].join('; ');
}
