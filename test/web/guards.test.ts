import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from '@jest/globals';
import { answers, check, quoted, reviewer, script } from '../world/index.js';
import { built } from '../world/load.js';
import { serve } from './dashboard.js';
import { useDashboard } from './scene.js';

const { serveDashboard } = await built('web/server');

const scene = useDashboard();
const { world, sees, press, region, open, expectAccessible } = scene;

const markup = (where) => `<img src=x onerror=document.title=1>${where}<b>`;

let repo;
let run;
beforeAll(async () => {
  const coder = `echo ${quoted(markup('code'))} > ${quoted(markup('file'))}; printf '\\033[31m%s\\342\\200\\256' '${markup('said')}'`;
  const findings = [{ finding: markup('finding'), severity: 'nit' }];
  const reviewers = [reviewer('r', answers({ findings }))];
  repo = await world.repo({ config: { agent: script(coder), checks: [check(`echo '${markup('log')}'`)], reviewers } });
  run = await repo.run({ task: { title: markup('title') } });
});

/** Node's `fetch` would neither send another Host nor leave a path as it is. */
async function ask(path, { token = new URL(scene.web.url).search, body, headers, port = scene.web.port } = {}) {
  const own = body && { origin: `http://127.0.0.1:${port}` };
  const options = { host: '127.0.0.1', port, method: body ? 'POST' : 'GET', headers: headers ?? own };
  const sent = request({ ...options, path: path.replace(/\?|$/, `${token || '?'}&`) }).end(JSON.stringify(body));
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

const isUnsettled = async () => (await (await world.client.get(run.id)).status()).settlement === null;

test('a request needs the token, and the Host and Origin of the dashboard', async () => {
  expect(scene.web.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}$/);
  const body = { run: run.id };
  for (const token of ['', '?token=', `?token=${'0'.repeat(48)}`]) {
    for (const path of ['/', '/assets/main.js', '/api/inbox', '/api/changes', '/open/0']) {
      expect([path, (await ask(path, { token })).status]).toEqual([path, 401]);
    }
    expect((await ask('/api/discard', { token, body })).status).toBe(401);
  }
  const foreign = `other.invalid:${scene.web.port}`;
  for (const headers of [{ host: foreign }, { origin: `http://${foreign}` }, { origin: 'null' }]) {
    expect((await ask('/api/inbox', { headers })).status).toBe(403);
    expect((await ask('/api/discard', { headers, body })).status).toBe(403);
  }
  expect((await ask('/api/discard', { headers: {}, body })).status).toBe(403);
  expect((await ask(`/api/discard?run=${run.id}`)).status).toBe(404);
  expect(await isUnsettled()).toBe(true);

  const { status, headers } = await ask('/');
  expect(status).toBe(200);
  expect(headers).toMatchObject({ 'referrer-policy': 'no-referrer', 'cache-control': 'no-store' });
  expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|:/);
});

test("another site's page can do nothing, even with the token", async () => {
  const form = `<!doctype html><form method=post action="${scene.web.at('/api/up')}"><button>Go</button></form>`;
  const site = createServer((_, response) => response.end(form)).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const page = await scene.browser.newPage();
  try {
    await page.goto(`http://127.0.0.1:${site.address().port}`);
    await page.getByRole('button').click();
    await sees('The Origin must be', page);
  } finally {
    await page.close();
    site.close().closeAllConnections();
  }
});

test('the link that a browser is opened with works once', async () => {
  const dashboard = await serveDashboard(world.client, 0);
  try {
    const { port, pathname } = new URL(dashboard.ticket);
    expect(dashboard.url).toContain((await ask(pathname, { port, token: '' })).headers.location);
    expect((await ask(pathname, { port, token: '' })).status).toBe(401);
  } finally {
    await dashboard.close();
  }
});

test('no path from a request is read or worked in, and bad input is named', async () => {
  writeFileSync(join(world.home, 'runs', 'stdout'), 'not for the page');
  const unknown = await world.repo({ config: { agent: script('true') } });
  const log = (name, range = 'from=0&length=99') => ask(`/api/log?run=${run.id}&name=${name}&${range}`);
  const refusals = [
    [await ask('/assets/..%2F..%2F..%2Fpackage.json'), 404, 'Not Found'],
    [await ask('/api/run?run=..%2Fruns'), 400, "The run is not a run's id."],
    [await ask('/api/board?board=board-x%2F..'), 400, "The board is not a board's id."],
    [await ask('/api/constructor'), 404, 'There is no call'],
    [await log('..%2F..'), 404, 'has no log'],
    [await log('x', 'from=0&length=99999999'), 400, 'The length is not valid.'],
    [await ask('/api/start', { body: { repo: unknown.dir, text: 'Go.' } }), 400, 'has not worked in that repository'],
    [await ask('/api/start', { body: { repo: repo.dir, text: { file: 'README.md' } } }), 400, 'The text is not valid.'],
    [await ask('/api/start', { body: { repo: repo.dir, text: 'Go.', config: 'x' } }), 400, 'The request is not valid.'],
    [await ask('/api/merge', { body: { runs: [{ run: run.id }] } }), 400, 'commit is not valid'],
    [await ask('/api/steer', { body: { run: run.id, text: 'Late.' } }), 409, 'No coder is running'],
  ];
  rmSync(join(world.home, 'runs', 'stdout'));
  for (const [answer, status, words] of refusals) {
    expect(answer).toMatchObject({ status, text: expect.stringContaining(words) });
  }
  expect(await world.client.list()).toHaveLength(1);

  const taken = await world.gaffer(['web', '--port', scene.web.port]);
  expect(taken).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining('is in use') });
});

test('what tasks, agents, diffs and logs say is only ever text', async () => {
  await open(`/runs/${run.id}`);
  for (const where of ['title', 'file', 'code', 'finding']) await sees(markup(where));
  await sees(markup('log'), region('Checks').getByRole('log'));
  await sees(markup('said'), region('Transcript'));
  expect(await region('Transcript').getByRole('log').innerText()).toBe(`${markup('said')}\\u202e`);
  expect(await scene.page.locator('main img, main b').count()).toBe(0);

  await open('/runs/nosuchrun');
  await sees('There is no run or task "nosuchrun"');
  await expectAccessible();
});

test('an open page outlasts a restart of the dashboard and of the service', async () => {
  const gate = world.gate();
  const other = await world.repo({ config: { agent: script(`${gate.wait}; touch a`), checks: [check('true')] } });
  await open('/');
  await sees('Nothing is running');

  expect((await scene.web.stop()).exitCode).toBe(0);
  await sees('The connection is lost');
  await other.start({ task: { title: 'Started meanwhile' } });
  const { url, port } = scene.web;
  scene.web = await serve(world, { args: ['--port', port] });
  expect(scene.web.url).toBe(url);
  await sees('Started meanwhile', region('Running'));

  await gate.reached();
  await world.client.down();
  await sees('The service is down');
  await expectAccessible();
  gate.open();
  await press('Start the service');
  await sees('Started meanwhile', region('Ready to land'));
  expect(await scene.page.getByRole('alert').count()).toBe(0);
}, 300_000);

test('a board between two tasks shows that the service is down', async () => {
  const gate = world.gate();
  const config = { agent: script(`[ $GAFFER_TASK_ID = B ] || { ${gate.wait}; }; touch b`), checks: [check('true')] };
  const tasks = ['A', 'B'].map((id) => ({ id, prompt: `Do ${id}.` }));
  const board = await world.client.board({ repo: (await world.repo({ config })).dir, tasks, jobs: 1 });
  await gate.reached();
  await world.client.down();
  await (await world.client.get((await board.status()).tasks[0].runId)).stop();
  await open(`/boards/${board.id}`);
  await sees('The service is down');
  await sees('Waiting for the service');
  await press('Start the service');
  await sees('Ended');
}, 300_000);
