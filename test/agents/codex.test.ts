import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { describeContract } from './contract.js';
import { say, shell } from './model.js';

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

  test('keeps a coder in its sandbox, unless the user turned that off', async () => {
    const { agent, turns, model } = given();
    const outside = join(await turns.folder(), 'outside');
    // Everything that a test writes lies under /tmp, which the sandbox leaves open by default.
    const args = ['-c', 'sandbox_workspace_write.exclude_slash_tmp=true'];

    model.script(shell(`touch '${outside}'`), say('Done.'));
    expect((await turns.run({ ...agent, args })).end.result).toBe('completed');
    expect(existsSync(outside)).toBe(false);

    model.script(shell(`touch '${outside}'`), say('Done.'));
    await turns.run({ ...agent, args: [...args, '-c', 'sandbox_mode="danger-full-access"'] });
    expect(existsSync(outside)).toBe(true);
  });
});
