import prettyMs from 'pretty-ms';
import type { Watch } from '../../domain/watch.js';
import { oneLine } from './text.js';

export function watchLines({ label, repo, everyMs, status, problem, issues }: Watch): string[] {
  const what = `the issues labelled "${label}" for ${repo}`;
  const headline = {
    watching: `Watching ${what}, every ${prettyMs(everyMs)}.`,
    stopping: `Taking no more of ${what}. Its live runs continue, and are reported there.`,
    stopped: `No longer watching ${what}.`,
  }[status];
  const rows = issues
    .filter(({ state, runId, problem }) => state || runId || problem)
    .map(({ number, state, runId, problem }) => [`#${number}`, state, runId, problem].filter(Boolean).join(' '));
  const details = [...(problem ? [`Held up: ${problem}`] : []), ...rows];
  return [oneLine(headline), ...details.map((line) => `  ${oneLine(line)}`)];
}
