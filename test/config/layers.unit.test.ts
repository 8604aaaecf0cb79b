import { expect, test } from '@jest/globals';
import { loadConfig } from '../../src/config/load.js';
import { asWindowsSaves, folder, pathWith, refusal } from './scratch.js';

const NODE_PROJECT = { 'package.json': '{"scripts": {"test": "node --test"}}', 'package-lock.json': '{}' };

const load = (own, repository, overrides) =>
  loadConfig({
    root: folder({ ...NODE_PROJECT, ...(repository !== undefined && { 'gaffer.toml': repository }) }),
    env: { ...pathWith('claude', 'codex'), HOME: folder({ '.config/gaffer/config.toml': own }) },
    overrides,
  });

test("the repository's keys beat the user's, which fill in the rest", async () => {
  const { config } = await load(
    asWindowsSaves('rounds = 5\ntimeout = "1h"\ncopy = ".env"\n[instructions]\ncoder = "Mine"\nreviewer = "Mine"\n'),
    'rounds = 2\ncopy = []\n[instructions]\nreviewer = "Ours"',
  );
  expect(config).toMatchObject({ rounds: 2, timeout: 3_600_000, copy: [] });
  expect(config.instructions).toEqual({ coder: 'Mine', reviewer: 'Ours' });
});

test('with no gaffer.toml, all that the user does not name is still picked', async () => {
  const { config, picked } = await load('agent = "codex"\nsetup = "make"');
  expect(config).toMatchObject({ agent: { kind: 'codex' }, setup: 'make', reviewers: [{ kind: 'claude' }] });
  expect(picked).toEqual([
    'There is no gaffer.toml, so Gaffer picked claude as the reviewer and `npm test` as the check.',
  ]);
  expect((await load('reviewers = []\nchecks = []')).config).toMatchObject({ reviewers: [], checks: [] });
});

test("the user's model and arguments go only to the agent that they were written for", async () => {
  const own = '[agent]\nkind = "claude"\nmodel = "opus"\nargs = ["--effort=high"]';
  const coder = async (...rest) => (await load(own, ...rest)).config.agent;
  const mine = { kind: 'claude', model: 'opus', args: ['--effort=high'] };
  expect(await coder('agent = "claude"')).toEqual(mine);
  expect(await coder('agent.model = "sonnet"')).toEqual({ ...mine, model: 'sonnet' });
  expect(await coder('agent = "codex"')).toEqual({ kind: 'codex', args: [] });
  expect(await coder('agent = "codex"', { agent: 'claude' })).toEqual(mine);
});

test("a repository that turns the sandbox on keeps the user's grants", async () => {
  const own = '[sandbox]\nread = ["~/sdk"]';
  expect((await load(own, 'sandbox = true')).config.sandbox).toMatchObject({ read: ['~/sdk'] });
  expect((await load(own, 'sandbox.ports = [5432]')).config.sandbox).toMatchObject({ read: ['~/sdk'], ports: [5432] });
});

test("a mistake in the user's file is told with that file's name and line", async () => {
  expect(await refusal(() => load('\nround = 2', ''))).toMatch(/gaffer\/config\.toml:2: unknown key "round"/);
});
