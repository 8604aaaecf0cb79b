import { Client } from '@temporalio/client';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities as activitiesOf } from '../activities/index.js';
import type { Activities, Host } from '../activities/types.js';
import { GafferError, messageOf } from '../domain/errors.js';
import { controlQueueOf, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { packageFile } from '../files/package.js';
import { self } from '../process/identity.js';
import { reuseKeepers } from '../process/keepers.js';
import { identifyRepo, openingNotice } from '../run/admission/opening.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { withServiceLock } from '../service/daemon.js';
import { LOCAL } from '../service/options.js';
import { ensureServer } from '../service/server.js';
import { chooseServer, type ServerChoice } from '../service/server-choice.js';
import { embeddedAddress, markWorkerReady, registerWorker } from '../service/worker-record.js';
import { Home } from '../store/home.js';
import { markOpened } from '../store/opened.js';
import { RunningActivities, retryAbandonedActivities } from './abandoned.js';
import { stayAwake } from './awake.js';
import { tendLeases } from './leases.js';
import { extendRetention, prepareNamespace } from './namespace.js';
import { reconcileWhileBusy } from './reconciler.js';
import { serveOpenedRepos } from './repo-queues.js';
import { ensureSchedule } from './schedule.js';
import { serveUntil } from './serving.js';
import { serveStarts } from './starter.js';

export interface HostOptions {
  /** Selects the Temporal server, and is what agents and checks get. Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
  /** Default: `GAFFER_HOME`, else the platform's state folder. */
  home?: string;
  /** A connection of your own to the server that `env` selects. */
  connection: NativeConnection;
}

export interface GafferWorkerOptions extends Partial<HostOptions> {
  /** Aborting shuts the worker down. Running agents go on, and its successor reattaches to them. */
  signal: AbortSignal;
  /** Folders and URLs that are open, to whoever reaches the server, for as long as this process lives. */
  repos?: string[];
  /** How many coders run at once. Default: no limit. */
  coders?: number;
  /** False to leave the task queue `gaffer` to a worker of your own. */
  workflows?: boolean;
  /** False only for the local service's worker, which commands may replace. */
  foreground?: boolean;
  onNotice?: (message: string) => void;
  /** Called once the home's earlier worker has gone, and before connecting: the time to install the SDK's runtime. */
  onRegistered?: () => void;
  onReady?: () => void;
}

/** Activities only observe processes, so a slot costs next to nothing. Coders and checks have limits of their own. */
const ACTIVITY_SLOTS = 2000;

/** The activities that a worker needs beside Gaffer's workflows, on the task queue `gaffer`. */
export async function createActivities({ connection, env = process.env, home }: HostOptions) {
  const { name: server, namespace } = await chooseServer(env);
  const client = new Client({ connection, namespace });
  const host = { home: new Home(env, home), server, client, env: captureEnvironment(env), coders: 0 };
  return besideWorkflows(activitiesOf(host));
}

const besideWorkflows = ({ checkStart, askedBeforeReset, awaitWorkflow, reconciliation }: Activities) => ({
  awaitWorkflow,
  checkStart,
  askedBeforeReset,
  reconciliation,
});

/** Makes this process the worker of a home, and serves until `signal` is aborted. */
export async function runWorker(options: GafferWorkerOptions): Promise<void> {
  const { env = process.env, foreground = true, coders = Number.POSITIVE_INFINITY, onNotice } = options;
  const home = new Home(env, options.home);
  const during = self();
  const forRuns = captureEnvironment(env);
  const server = await chooseServer(env);
  const repos = await Promise.all((options.repos ?? []).map((repo) => identifyRepo(repo, forRuns)));

  await home.create();
  if (foreground && server.name === LOCAL) {
    await withServiceLock(home.dir, () => ensureServer({ home: home.dir, env, onNotice }));
  }
  await registerWorker(home.dir, { server: server.name, foreground });
  options.onRegistered?.();
  const address = server.connection?.address ?? embeddedAddress(home.dir, LOCAL) ?? '';
  const connection = options.connection ?? (await connect(server, address));
  try {
    const { name, namespace } = server;
    await prepareNamespace(connection, namespace);
    if (name === LOCAL) await extendRetention(connection, namespace);
    for (const opened of repos) {
      await markOpened(home, name, { ...opened, during });
      onNotice?.(openingNotice(opened.repo, address));
    }
    const host: Host = { home, server: name, env: forRuns, coders, client: new Client({ connection, namespace }) };
    await serve(host, { connection, namespace, identity: `${process.pid}@${home.host}` }, options);
  } finally {
    if (!options.connection) await connection.close().catch(() => {});
  }
}

async function serve(
  host: Host,
  common: Required<Pick<WorkerOptions, 'connection' | 'namespace' | 'identity'>>,
  { workflows = true, onReady, ...options }: GafferWorkerOptions,
): Promise<void> {
  const activities = activitiesOf(host);
  const queue = await host.home.queue();
  const ofWorkflows: WorkerOptions = {
    taskQueue: WORKFLOW_QUEUE,
    workflowBundle: { codePath: packageFile('dist/workflow-bundle.js') },
    activities: besideWorkflows(activities),
    maxConcurrentActivityTaskPolls: 1,
    // How long a workflow waits for a worker that has died before any other may take it.
    stickyQueueScheduleToStartTimeout: '1s',
  };
  const ofHost = [queue, controlQueueOf(queue)].map((taskQueue) => ({
    taskQueue,
    activities,
    maxConcurrentActivityTaskExecutions: ACTIVITY_SLOTS,
    maxHeartbeatThrottleInterval: 8000,
  }));
  const running = new RunningActivities();
  const interceptors = { activity: [running.interceptor] };
  const create = (own: WorkerOptions) => Worker.create({ ...common, interceptors, ...own });
  const workers = await Promise.all([...(workflows ? [ofWorkflows] : []), ...ofHost].map(create));

  const letKeepersGo = reuseKeepers(host.home.dir);
  // When one part fails, all stop.
  const failed = new AbortController();
  const signal = AbortSignal.any([options.signal, failed.signal]);
  const parts = [
    ...workers.map((worker) => serveUntil(worker, signal).finally(() => failed.abort())),
    serveOpenedRepos(host, signal, (taskQueue) =>
      create({
        taskQueue,
        activities: { offer: activities.offer, dropCheckpoint: activities.dropCheckpoint },
        // Each host is one of the queue's pollers, through restarts too, and has one place in its line.
        identity: queue,
        maxConcurrentActivityTaskPolls: 1,
      }),
    ),
    markWorkerReady(host.home.dir).then(() => signal.aborted || onReady?.()),
    serveStarts(host, signal),
    retryAbandonedActivities(host, running, signal),
    ensureSchedule(host, signal),
    reconcileWhileBusy(host, signal),
    tendLeases(host, signal),
    stayAwake(host, signal),
  ];
  try {
    await Promise.all(parts);
  } finally {
    failed.abort();
    await Promise.allSettled(parts);
    letKeepersGo();
  }
}

function connect({ connection }: ServerChoice, address: string): Promise<NativeConnection> {
  return NativeConnection.connect({ ...connection, address }).catch((cause) => {
    throw new GafferError('service_unavailable', `Temporal at ${address} does not answer: ${messageOf(cause)}`, {
      cause,
    });
  });
}
