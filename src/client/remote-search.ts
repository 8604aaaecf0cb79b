import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { GafferError, messageOf } from '../domain/errors.js';
import { firstRunOf, isLaterRun } from '../domain/failover.js';
import { STATUSES } from '../domain/outcome.js';
import { repoName } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { keyword } from '../domain/search-attributes.js';
import { some } from '../domain/text.js';
import type { ListOptions } from './api.js';
import type { ClientContext } from './context.js';
import type { Latest } from './naming.js';
import { RemoteRun } from './remote-run.js';
import { attributeOf, type Described, viewOf } from './remote-view.js';

const RUNS = "WorkflowType = 'runTask' AND GafferRun IS NOT NULL";
const VIEWS_AT_ONCE = 20;

/** Only text that can mean nothing else goes into a query. Any other is compared here, with what comes back. */
const isPlain = (text: string) => /^[\w.-]+$/.test(text);

const idOf = (info: Described) => attributeOf(info, 'GafferRun') ?? info.workflowId;

/** The workflow that holds a contest answers for all its rivals, and ends with the chosen run. */
const standsForTask = ({ memo }: Described): boolean => !memo?.rival;

/** Temporal remembers a run until the namespace's retention ends. */
const wasRemoved = ({ home }: ClientContext, { id, host, dir }: Run) =>
  host === home.host && dir === home.path('runs', id) && !existsSync(dir);

async function* listed(client: Client, query: string, pageSize: number) {
  try {
    yield* client.workflow.list({ query, pageSize });
  } catch (error) {
    // A namespace gets its search attributes from its first worker, and until then has no runs.
    if (!/search attribute/i.test(messageOf((error as Error).cause))) throw error;
  }
}

/** The workflow of each run that matches, newest first. `enough` bounds those that have closed. */
async function search(client: Client, condition: string, enough: number, keep = (_: Described) => true) {
  const byRun = new Map<string, Described>();
  let closed = 0;
  // Temporal lists the running ones first, and then the others as they closed. It offers no other order.
  for await (const info of listed(client, RUNS + condition, Math.min(1000, enough + 80))) {
    if (!keep(info)) continue;
    const other = byRun.get(idOf(info));
    if (!other && info.closeTime && closed++ >= enough) break;
    // A start that joined a run carries that run's id too.
    if (!other || info.startTime < other.startTime) byRun.set(idOf(info), info);
  }
  return [...byRun.values()].sort((a, b) => b.startTime.getTime() - a.startTime.getTime());
}

/** By run id, task id (its latest run), a unique prefix of a run id, or workflow id. `latest` is a task's run in each repository. */
export async function findRemote(
  context: ClientContext,
  name: string,
): Promise<{ run: RemoteRun; latest: Latest[] } | undefined> {
  const client = await context.client({ revive: false });
  const isOfTask = (info: Described) => attributeOf(info, 'GafferTask') === keyword(name) && standsForTask(info);
  const [byId, ofTask] = await Promise.all([
    isPlain(name)
      ? search(client, ` AND GafferRun STARTS_WITH '${isLaterRun(name) ? firstRunOf(name) : name}'`, 10)
      : [],
    search(client, isPlain(name) ? ` AND GafferTask = '${name}'` : '', isPlain(name) ? 20 : 1, isOfTask),
  ]);
  const named = byId.find((info) => idOf(info) === name);
  const exact = named ?? ofTask[0];
  if (!exact && byId.length > 1) {
    throw new GafferError('not_found', `"${name}" could be ${some(byId.map(idOf))}. Type more of the id.`);
  }
  const info =
    exact ??
    byId[0] ??
    (await client.workflow
      .getHandle(name)
      .describe()
      .catch(() => undefined));
  if (info?.type !== 'runTask') return undefined;
  const run = { id: idOf(info), host: attributeOf(info, 'GafferHost') ?? '' };
  if (run.host === context.home.host && info.closeTime && wasRemoved(context, await viewOf(client, info))) {
    throw new GafferError(
      'not_found',
      `Run ${run.id} has been removed from this home, as "gaffer gc" does with old runs.`,
    );
  }
  const latest = new Map<string, Latest>();
  for (const each of named ? [] : ofTask.toReversed()) {
    const repo = attributeOf(each, 'GafferRepo');
    if (repo) latest.set(repoName(repo), { id: idOf(each), repo });
  }
  return { run: new RemoteRun(context, info, run), latest: [...latest.values()] };
}

/** The newest runs that Temporal knows, less those that the caller has. */
export async function listRemote(
  context: ClientContext,
  { limit = 20, status, signal }: ListOptions,
  has: (id: string) => boolean,
): Promise<Run[]> {
  const client = await context.client({ revive: false });
  const known = STATUSES.find((each) => each === status);
  // A terminated workflow had no chance to say so.
  const terminated = known === 'stopped' ? " OR ExecutionStatus = 'Terminated'" : '';
  const condition = known
    ? ` AND (GafferStatus = '${known}'${terminated})`
    : status
      ? " AND ExecutionStatus = 'Running'"
      : '';
  const aborted = context.signal(signal);
  // Each call adds a listener.
  setMaxListeners(0, aborted);
  return client.withAbortSignal(aborted, async () => {
    const found = await search(client, condition, limit, (info) => standsForTask(info) && !has(idOf(info)));
    const inTurn = pLimit(VIEWS_AT_ONCE);
    const runs = await Promise.all(found.slice(0, limit).map((info) => inTurn(viewOf, client, info)));
    // The index can lag.
    const matches = ({ outcome }: Run) => !status || (outcome?.status ?? 'active') === status;
    // An execution that was reset is listed too, perhaps under an earlier run's id.
    const distinct = [...new Map(runs.map((run) => [run.id, run])).values()];
    return distinct.filter((run) => matches(run) && !has(run.id) && !wasRemoved(context, run));
  });
}
