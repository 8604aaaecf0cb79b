import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { loadConfig } from '../../src/config/load.js';
import { packageFile } from '../../src/files/package.js';
import { asWindowsSaves, file, folder, pathWith, refusal } from './scratch.js';

const env = pathWith('claude');
const load = (toml, overrides = {}) => loadConfig({ root: folder({ 'gaffer.toml': toml }), overrides, env });
const configOf = async (toml, overrides = {}) => (await load(toml, overrides)).config;

test('a file with no checks gives the defaults, and only the coder and the reviewer are picked', async () => {
  const root = folder({ 'gaffer.toml': 'checks = []', 'Cargo.toml': '' });
  expect(await loadConfig({ root, env })).toEqual({
    file: join(root, 'gaffer.toml'),
    setsSandbox: false,
    picked: [expect.stringContaining('picked claude as the coder and claude as the reviewer')],
    config: {
      ...{
        timeout: 7_200_000,
        host_timeout: 600_000,
        stall: 900_000,
        grace: 5000,
        rounds: 3,
        check_jobs: 1,
        deliver: 'branch',
      },
      ...{ cache: [], copy: [], protect: [], fallbacks: [], checks: [], instructions: {} },
      ...{ proof: 'strict', squash: true, budget_usd: 25, reviewers: [{ name: 'claude', kind: 'claude', args: [] }] },
      sandbox: { network: true, ports: [], read: [], write: [], env: [] },
      agent: { kind: 'claude', args: [] },
    },
  });
});

test('each default has its way back', async () => {
  const config = await configOf('sandbox = false\nsquash = false\nbudget_usd = "none"\nreviewers = []\nchecks = []');
  expect((await configOf('host_timeout = "none"')).host_timeout).toBeUndefined();
  await expect(configOf('host_timeout = "soon"')).rejects.toThrow(/host_timeout.*duration.*"none"/);
  expect(config).toMatchObject({ sandbox: undefined, squash: false, budget_usd: undefined, reviewers: [] });
  expect(
    await configOf('[sandbox]', { sandbox: false, squash: false, budget: 'none', checks: ['true'] }),
  ).toMatchObject({
    sandbox: undefined,
    squash: false,
    budget_usd: undefined,
  });
});

test("the manual's example loads, and the same when Windows saved it", async () => {
  const [, example] = /```toml\n(.*?)```/s.exec(readFileSync(packageFile('docs/configuration.md'), 'utf8'));
  const config = await configOf(example);
  expect(config.checks[0]).toMatchObject({ name: 'test', command: 'npm test', timeout: 1_800_000 });
  expect(config.instructions.reviewer).toBe('Money is always in cents.');
  expect(await configOf(asWindowsSaves(example))).toEqual(config);
});

test('one item stands for a list, and a kind or a command for its table', async () => {
  const toml = 'copy = "./.env"\nagent = "pi"\nchecks = "make test"\nrounds = "2"\n[reviewers]\nkind = "codex"';
  expect(await configOf(toml)).toMatchObject({
    copy: ['.env'],
    rounds: 2,
    agent: { kind: 'pi' },
    checks: [{ name: 'test', command: 'make test', severity: 'blocking', timeout: 1_800_000, retries: 0 }],
    reviewers: [{ name: 'codex', kind: 'codex' }],
  });
});

test('checks and reviewers without names get different ones', async () => {
  const { checks, reviewers } = await configOf(`
    checks = ["npm test", "CI=1 ./bin/verify.sh", "[ -f a ]", { name = "test", command = "true" }]
    reviewers = ["codex", "codex"]`);
  expect(checks.map(({ name }) => name)).toEqual(['test-2', 'verify.sh', 'check', 'test']);
  expect(reviewers.map(({ name }) => name)).toEqual(['codex', 'codex-2']);
});

describe('a flag beats the file', () => {
  const toml = 'timeout = "1h"\nrounds = 5\nchecks = ["a", "b"]\n[agent]\nkind = "pi"\nmodel = "m"\nargs = ["-x"]';

  test("and replaces the checks and another agent's settings", async () => {
    const config = await configOf(toml, { timeout: '90', rounds: '1', deliver: 'pr', checks: ['c'], agent: 'codex' });
    expect(config).toMatchObject({ timeout: 90_000, rounds: 1, deliver: 'pr', checks: [{ command: 'c' }] });
    expect(config.agent).toEqual({ kind: 'codex', args: [] });
  });

  test('but keeps the settings of the same agent', async () => {
    expect((await configOf(toml, { agent: 'pi' })).agent).toEqual({ kind: 'pi', model: 'm', args: ['-x'] });
  });

  test.each([
    [{ rounds: '0' }, /^--rounds: must be a whole number from 1/],
    [{ timeout: 'soon' }, /^--timeout: must be a duration/],
    [{ checks: [' '] }, /^--check: is blank/],
    [{ agent: 'cluade' }, /^--agent: .*Did you mean "claude"\?/],
    [{ agent: 'command' }, /^--agent: "command" needs a command/],
  ])('and a bad one is named: %j', async (overrides, message) => {
    expect(await refusal(() => load(toml, overrides))).toMatch(message);
  });
});

test.each([
  ['\nround = 2', ':2: unknown key "round". Did you mean "rounds"?'],
  ['[[checks]]\ncommand = "a"\n[[checks]]\ncomand = "b"', ':4: unknown key "comand". Did you mean "command"?'],
  ['[agent]\nkind = "pi"\nrounds = 2', ':3: unknown key "rounds". The keys here are kind, model, args, command.'],
  ['[[checks]]\ncommand = " "', ':2: "checks[0].command" is blank'],
  ['[[checks]]\nname = "a"\ncommand = "x"\n[[checks]]\nname = "A"\ncommand = "y"', ':5: "checks[1].name" repeats "A"'],
  ['reviewers = [{ name = "a", kind = "pi" }, { name = "a", kind = "pi" }]', ':1: "reviewers[1].name" repeats "a"'],
  ['[synthesizer]\nkind = "acp"', ':1: "synthesizer.command" is missing'],
  ['[agent]\nargs = "--model big"', ':2: "agent.args" could be one item or several'],
  ['copy = ["a/../../b"]', ':1: "copy[0]" must be a path inside the repository'],
  ['cache = ["/tmp"]', ':1: "cache[0]" must be a path inside the repository'],
  ['cache = ["./"]', ':1: "cache[0]" must be a path below the top folder'],
  ['copy = [".git/config"]', 'outside .git'],
  ['plan = "~/plan.md"', ':1: "plan" must be a path inside the repository'],
  ['timeout = 0', ':1: "timeout" must be longer than 0'],
  ['timeout = "30d"', ':1: "timeout" must be 24 days or less'],
  ['rounds = 1.5', ':1: "rounds" must be a whole number'],
  ['timeout = 10m', 'Put text and durations in quotes.'],
  ['setup =\u00A0"make"', 'no-break space'],
  ['setup = “make”', 'curly quotes'],
  ['```toml\nrounds = 1\n```', 'code fence'],
  [Buffer.from('\uFEFFrounds = 1', 'utf16le'), ': the file is not UTF-8 text. Save it as UTF-8.'],
])('a mistake is named with its file, line and fix (%#)', async (toml, problem) => {
  const message = await refusal(() => load(toml));
  expect(message).toContain(problem);
  expect(message).toContain('gaffer.toml:');
});

test('a file over the limit, a missing one and a folder are refused', async () => {
  const root = folder();
  expect(await refusal(() => load('#'.repeat(2 ** 20 + 1)))).toContain('over the limit of 1 MiB');
  expect(await refusal(() => loadConfig({ root, env, file: join(root, 'no.toml') }))).toContain('no such file');
  expect(await refusal(() => loadConfig({ root, env, file: root }))).toContain('this is a folder');
});

test('gaffer.schema.json is current (node scripts/schema.js), and requires no key', async () => {
  const fresh = file('schema.json', '');
  await execa(process.execPath, [packageFile('scripts/schema.js'), fresh]);
  const shipped = readFileSync(packageFile('gaffer.schema.json'), 'utf8');
  expect(shipped).toBe(readFileSync(fresh, 'utf8'));
  expect(JSON.parse(shipped).required).toBeUndefined();
});
