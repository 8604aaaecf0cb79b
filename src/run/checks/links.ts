import { existsSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { rm, symlink } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { ifPresent } from '../../files/records.js';
import { linksIn } from '../../files/trees.js';
import { Git } from '../../git/git.js';
import { isUnder } from '../../git/supplied.js';
import { inside } from '../environment/checkout-paths.js';
import type { OpenRun } from '../open-run.js';

/**
 * A link into the user's checkout would have the checks test the old code there. This points each one at the same
 * place in the worktree, unless only the checkout has that place. `copied` is what `copy` brought.
 */
export async function turnLinksInward(run: OpenRun, worktree: string, copied: string[]): Promise<void> {
  const { checkout } = run.spec;
  const within = (path: string) => (inside(worktree, path) ? undefined : inside(checkout, path));
  const links = (await targetsIn(worktree)).filter(({ targets }) => targets.some((target) => within(target)));
  if (links.length === 0) return;
  const tracked = await trackedIn(run);
  const isCopied = isUnder(copied);

  for (const { link, targets } of links) {
    const path = targets
      .map(within)
      .find((it) => it && (tracked.has(it) || isCopied(it) || !existsSync(join(checkout, it))));
    if (path && join(worktree, path) !== link) {
      await rm(link);
      await symlink(relative(dirname(link), join(worktree, path)) || '.', link);
    } else if (statSync(link, { throwIfNoEntry: false })?.isDirectory()) {
      const beyond = await targetsIn(realpathSync(link));
      const reached = beyond.flatMap(({ targets }) => targets.map(within)).find((it) => it && tracked.has(it));
      if (!reached) continue;
      const message = `The link ${relative(worktree, link)} leads into your checkout, and on to ${reached} there, so checks may test that instead of the change. Use copy, or install in the set-up.`;
      run.warn({ kind: 'link_to_checkout', message });
    }
  }
}

/** The checkout's tracked files, and the folders that hold any. */
async function trackedIn({ spec, env }: OpenRun): Promise<Set<string>> {
  const paths = new Set(['.']);
  for (const file of await new Git(spec.checkout, env).list(['ls-files', '-z'])) {
    for (let path = file; !paths.has(path); path = dirname(path)) paths.add(path);
  }
  return paths;
}

/** Each link in a folder, with where it points and where that leads in the end. */
async function targetsIn(dir: string): Promise<{ link: string; targets: string[] }[]> {
  return (await linksIn(dir)).flatMap((link) => {
    const written = ifPresent(() => readlinkSync(link));
    if (!written) return [];
    return {
      link,
      targets: [resolve(dirname(link), written), ...(existsSync(link) ? [realpathSync.native(link)] : [])],
    };
  });
}
