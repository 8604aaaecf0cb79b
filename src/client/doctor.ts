import { existsSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { messageOf } from '../domain/errors.js';
import { some } from '../domain/text.js';
import { type Checkup, type Diagnosis, scheduleIdOf } from '../domain/upkeep.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { serviceFile, withServiceLock } from '../service/daemon.js';
import { DATABASE, findDamage, reportsDamage } from '../service/database.js';
import { serviceState } from '../service/index.js';
import { exposureOf } from '../service/server-record.js';
import { findTemporalProgram } from '../service/temporal-program.js';
import { missingAttributes } from '../temporal/attributes.js';
import { liveWorkflows } from '../temporal/failover.js';
import { inTime } from '../temporal/timeouts.js';
import { about, askVersion } from '../upkeep/doctor/diagnosis.js';
import { examineDisk } from '../upkeep/doctor/disk.js';
import { examineHome, examineRuns } from '../upkeep/doctor/home.js';
import { examineGit, examineProject } from '../upkeep/doctor/project.js';
import { examineWatches } from '../upkeep/doctor/watches.js';
import type { ClientContext } from './context.js';
import { trySuite } from './suite.js';

const RESTART = 'Restart it with "gaffer down" and "gaffer up". Running coders continue.';

/** Looks at all that a run depends on. It installs and repairs nothing, and runs the checks only on trial. */
export async function doctor(context: ClientContext, named: { repo?: string; config?: string }): Promise<Checkup> {
  const { home } = context;
  const env = captureEnvironment(context.env);
  const examinations: Record<string, () => Promise<Diagnosis | Diagnosis[]>> = {
    Git: () => examineGit(env),
    Temporal: () => examineTemporal(context),
    Home: () => examineHome(home),
    Disk: () => examineDisk('home', home.dir),
    Repository: () => examineProject(named, env),
    Runs: async () => examineRuns(home, (await context.server()).name, serviceState(home.dir).worker.pid !== null),
    Watches: async () => examineWatches(home, serviceState(home.dir).worker.pid !== null),
  };
  const found = Object.entries(examinations).map(([subject, examine]) =>
    examine().catch((error) => about(subject).broken(messageOf(error), 'Correct that, and run "gaffer doctor" again.')),
  );
  const diagnoses = (await Promise.all(found)).flat();
  const isSandboxed = diagnoses.some(({ subject, status }) => subject === 'Sandbox' && status === 'ok');
  if (isSandboxed) diagnoses.push(...(await trySuite(context, named)));
  return { ok: diagnoses.every(({ status }) => status !== 'broken'), diagnoses };
}

async function examineTemporal(context: ClientContext): Promise<Diagnosis[]> {
  const { ok, warning, broken } = about('Temporal');
  const { name, namespace, connection } = await context.server();
  const { temporal, worker } = serviceState(context.home.dir);
  const damage = connection ? undefined : await examineDatabase(context.home.dir);
  if (damage) return [damage];
  if (!connection && !temporal.pid) return [await examineProgram(context.env)];
  let client: Client;
  try {
    client = await context.client({ revive: false });
    await inTime(client, () => client.workflowService.describeNamespace({ namespace }));
  } catch (error) {
    const fix = connection
      ? 'Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the credentials, or unset them to use the embedded server.'
      : RESTART;
    return [broken(messageOf(error), fix)];
  }
  const lacking = await missingAttributes(client);
  const answers =
    lacking.length === 0
      ? ok(`It answers at ${connection ? name : temporal.address}.`)
      : broken(
          `The namespace ${namespace} lacks search attributes: ${lacking.join(', ')}.`,
          connection
            ? 'Register each with "temporal operator search-attribute create --type Keyword --name NAME".'
            : RESTART,
        );
  const exposure = exposureOf(context.home.dir);
  const fix =
    'If others use it, use a cluster. Or on Linux, get the sandbox to start, then "gaffer down" and "gaffer up".';
  return [
    answers,
    ...(exposure ? [warning(exposure, fix)] : []),
    ...(connection && lacking.length === 0 ? await examineHosts(client) : []),
    ...(worker.pid ? [await examineSchedule(client, scheduleIdOf(await context.home.queue()))] : []),
  ];
}

async function examineHosts(client: Client): Promise<Diagnosis[]> {
  const away = (await inTime(client, () => liveWorkflows(client))).filter(({ isAway }) => isAway);
  const fix =
    'Start its worker. The task of a URL moves after host_timeout to another host that has opened it. A board stays.';
  return [...new Set(away.map(({ host }) => host))].map((name) => {
    const waiting = away.filter(({ host }) => host === name).map(({ id }) => id);
    return about(`Host ${name}`).warning(`It is away. Waiting for it: ${some(waiting, 10)}.`, fix);
  });
}

async function examineDatabase(home: string): Promise<Diagnosis | undefined> {
  const file = serviceFile(home, DATABASE);
  if (!existsSync(file)) return undefined;
  const look = async () =>
    serviceState(home).temporal.pid ? reportsDamage(home) && 'the server says so in its log' : findDamage(home);
  // A home in which no lock can be taken has a diagnosis of its own.
  const damage = await withServiceLock(home, look).catch(() => undefined);
  const fix = 'Run "gaffer up". It sets the file aside, and the runs resume from their folders.';
  return damage ? about('Temporal').broken(`Its database ${file} is damaged: ${damage}.`, fix) : undefined;
}

async function examineProgram(env: NodeJS.ProcessEnv): Promise<Diagnosis> {
  const { ok, warning, broken } = about('Temporal');
  const fix = 'Install it from https://docs.temporal.io/cli, then put it on PATH or name it in GAFFER_TEMPORAL_CLI.';
  const program = await findTemporalProgram(env);
  if (!program)
    return warning('There is no temporal program, so the first run will download one.', `To avoid that: ${fix}`);
  const { runs, says } = await askVersion(program, env);
  return runs ? ok(`Down, and starts when it is needed: ${program}`) : broken(`${program} does not run: ${says}`, fix);
}

async function examineSchedule(client: Client, id: string): Promise<Diagnosis> {
  const { ok, warning } = about('Reconciliation');
  try {
    const { state } = await inTime(client, () => client.schedule.getHandle(id).describe());
    return state.paused
      ? warning(`The Schedule ${id} is paused.`, 'Resume it in the Temporal UI.')
      : ok(`Scheduled as ${id}.`);
  } catch (error) {
    return warning(
      `The Schedule ${id} cannot be read: ${messageOf(error)}`,
      'Let the worker create Schedules, or run "gaffer reconcile" from cron.',
    );
  }
}
