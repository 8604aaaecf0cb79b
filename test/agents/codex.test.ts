import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { describeContract } from './contract.js';
import { AT_ONCE, hangUp, httpError, say, shell } from './model.js';

// Everything that a test writes lies under /tmp, which the sandbox leaves open by default.
const WITHOUT_TMP = ['-c', 'sandbox_workspace_write.exclude_slash_tmp=true'];
const provider = (...settings) => settings.flatMap((setting) => ['-c', `model_providers.scripted.${setting}`]);

describeContract('codex', { lacks: ['control of tools'] }, (given) => {
  test("starts the user's MCP servers for a coder only", async () => {
    const { agent, turns, model } = given();
    const started = join(await turns.folder(), 'started');
    const withServer = { ...agent, args: ['-c', `mcp_servers.mine={command="touch",args=["${started}"]}`] };
    model.script(say('Done.'));

    expect((await turns.run(withServer, { role: 'reviewer' })).end.result).toBe('completed');
    expect(existsSync(started)).toBe(false);
    await turns.run(withServer);
    expect(existsSync(started)).toBe(true);
  });

  test('leaves a provider that does not answer to the workflow', async () => {
    const { agent, turns, model } = given();
    model.script(hangUp);
    // Left to itself, Codex would wait for the network for ever.
    const args = provider('request_max_retries=0', 'stream_max_retries=0');
    expect((await turns.run({ ...agent, args })).end.result).toBe('unavailable');
  });

  test.each([
    [{ code: 'project_spend_limit_exceeded' }, 'no_credit'],
    [{ code: 'organization_spend_limit_exceeded' }, 'no_credit'],
    [{ code: 'api_key_spend_limit_exceeded' }, 'no_credit'],
    [{ code: undefined, type: 'usage_not_included' }, 'no_credit'],
    [{ code: 'flex_unavailable' }, 'rate_limited'],
  ])('takes a 429 with %j for %s', async (error, result) => {
    const { agent, turns, model } = given();
    model.script(httpError(429, AT_ONCE, error));
    expect((await turns.run(agent)).end.result).toBe(result);
  });

  test('goes on over HTTPS when its WebSocket is refused', async () => {
    const { agent, turns, model } = given();
    model.script(say('Done.'));
    const args = provider('supports_websockets=true', 'stream_max_retries=3');
    const { end, events } = await turns.run({ ...agent, args });

    expect(events).toContainEqual({ type: 'notice', message: expect.stringContaining('403') });
    expect(end).toEqual({ result: 'completed', answer: 'Done.' });
  });

  test('can install a package and commit, in its sandbox', async () => {
    const { agent, turns, model } = given();
    const cwd = await turns.folder();
    await mkdir(join(cwd, 'package'));
    await writeFile(join(cwd, 'package/package.json'), '{"name": "week", "version": "1.0.0"}');
    await execa('tar', ['czf', 'week.tgz', 'package'], { cwd });
    await execa('git', ['init', `--separate-git-dir=${cwd}.git`, cwd]);
    const commit = 'git -c user.name=Test -c user.email=test@example.com commit --allow-empty -m Installed';
    // A login shell forgets the PATH.
    const install = `PATH='${dirname(process.execPath)}':$PATH npm install --prefix . --no-audit ./week.tgz`;
    model.script(shell(`${install} && mkdir ~/.cache/tool && ${commit}`), say('Done.'));
    const env = { PATH: `${turns.env.PATH}:${dirname(process.execPath)}` };
    const { events } = await turns.run({ ...agent, args: WITHOUT_TMP }, { cwd, env, writable: [`${cwd}.git`] });

    expect(events.find(({ type }) => type === 'tool.finished')).toMatchObject({
      output: expect.stringContaining('Installed'),
    });
    expect(existsSync(join(cwd, 'node_modules/week'))).toBe(true);
  });

  test('keeps a coder in its sandbox, unless the user turned that off', async () => {
    const { agent, turns, model } = given();
    const outside = join(await turns.folder(), 'outside');
    const args = WITHOUT_TMP;

    model.script(shell(`touch '${outside}'`), say('Done.'));
    expect((await turns.run({ ...agent, args })).end.result).toBe('completed');
    expect(existsSync(outside)).toBe(false);

    model.script(shell(`touch '${outside}'`), say('Done.'));
    await turns.run({ ...agent, args: [...args, '-c', 'sandbox_mode="danger-full-access"'] });
    expect(existsSync(outside)).toBe(true);
  });
});
