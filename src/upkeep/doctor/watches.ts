import { watchView } from '../../board/watch/view.js';
import type { Diagnosis } from '../../domain/upkeep.js';
import type { Home } from '../../store/home.js';
import { WatchFolder } from '../../store/watch-folder.js';
import { about } from './diagnosis.js';

/** `served` is whether the home has a worker. */
export const examineWatches = (home: Home, served: boolean): Diagnosis[] =>
  WatchFolder.live(home).map((folder) => {
    const { label, repo, problem } = watchView(folder);
    const { ok, warning } = about(`Watch of "${label}"`);
    if (!served) return warning('It takes no issue without a worker.', 'Run "gaffer up".');
    const stuck = folder.issues().find(({ trouble }) => trouble);
    const cause = problem ?? (stuck && `Issue ${stuck.id}: ${stuck.trouble?.message}`);
    const fix = `If that does not pass, fix it and run "gaffer watch" again in ${repo}.`;
    return cause ? warning(cause, fix) : ok(repo);
  });
