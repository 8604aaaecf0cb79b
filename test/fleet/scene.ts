import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { eventually } from '../world/index.js';

let starts = 0;

/** A start as the Temporal UI or any SDK makes it. */
export async function rawStart(world, input, workflowId = `raw-${++starts}`) {
  const { workflow } = await world.temporal();
  return workflow.start('runTask', { taskQueue: 'gaffer', workflowId, args: input === undefined ? [] : [input] });
}

/** Why a workflow or an update failed. */
export const causeOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`It did not fail: ${JSON.stringify(value)}`)),
    ({ cause }) => ({ type: cause.type, message: cause.message }),
  );

export const statusWhen = (workflow, holds) =>
  eventually(async () => {
    // A query is lost if the worker that took it is killed.
    const run = await workflow.query('status').catch(() => undefined);
    return run && holds(run) && run;
  });

/** What a machine knows of other hosts comes from Temporal's index, which lags. */
export const inboxWhen = (host, holds) =>
  eventually(
    async () => {
      const items = await host.json(['inbox']);
      return holds(items) && items;
    },
    { everyMs: 500 },
  );

/** A bare repository with a checkout's commits, as a forge would have it. */
export async function publish(world, repo) {
  const dir = `${world.path('origin')}.git`;
  await repo.git('clone', '--bare', '--quiet', '.', dir);
  await repo.git('remote', 'add', 'origin', dir);
  const git = async (...args) => (await world.exec('git', args, { cwd: dir, reject: true })).stdout;
  return { url: pathToFileURL(dir).href, dir, git };
}

/** Holds every fetch that has something to send at a gate, until the returned function is called. */
export async function holdFetches(repo, gate) {
  const hook = repo.world.path('hook');
  writeFileSync(hook, `#!/bin/sh\n${gate.wait}\nexec "$@"\n`, { mode: 0o755 });
  await repo.git('config', '--global', 'uploadpack.packObjectsHook', hook);
  return () => {
    gate.open();
    return repo.git('config', '--global', '--unset', 'uploadpack.packObjectsHook');
  };
}

/** Every byte that Temporal holds of a workflow, with the payloads decoded. */
export async function historyText(workflow) {
  const texts = [];
  const collect = (value) => {
    if (value instanceof Uint8Array || Buffer.isBuffer(value)) texts.push(Buffer.from(value).toString());
    else if (typeof value === 'string') texts.push(value);
    else if (typeof value === 'object' && value) Object.values(value).forEach(collect);
  };
  collect(await workflow.fetchHistory());
  collect((await workflow.describe()).raw);
  return texts.join('\n');
}
