// No Mac runs these tests. They read the profile that sandbox-exec would be given, by its rule that the last match wins.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { NO_GRANTS } from '../../src/domain/sandbox.js';
import { denialsOf } from '../../src/sandbox/denials.js';
import { assertLoginInReach } from '../../src/sandbox/keychain.js';
import { onMacOS } from '../../src/sandbox/macos.js';
import { writeFiles } from './scene.js';

const HOME = "/Users/ada o'hara";
const GAFFER = `${HOME}/Library/Application Support/gaffer`;
const WORKTREE = `${HOME}/gaffer-work/1/coder`;
const NETSTAT = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.50000        127.0.0.1.5432         ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.7233                 *.*                    LISTEN`;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'gaffer-macos-')));
const before = { cwd: process.cwd(), PATH: process.env.PATH };
beforeAll(async () => {
  await writeFiles(root, { 'bin/netstat': `#!/bin/sh\necho '${NETSTAT}'` });
  process.env.PATH = `${root}/bin:${before.PATH}`;
});
afterAll(() => {
  process.env.PATH = before.PATH;
  rmSync(root, { recursive: true });
});

async function build(more) {
  const scratch = mkdtempSync(join(root, 'scratch-'));
  const policy = {
    ...{ argv: ['env'], cwd: root, programs: {}, links: [], files: [], network: true, ports: [], ownHosts: [] },
    ...{ read: ['/usr', `${HOME}/.nvm`, `${HOME}/repo/.git/objects`], write: [WORKTREE, `${GAFFER}/caches/1`] },
    ...{ hide: [GAFFER, `${HOME}/gaffer-work`, HOME], home: { inside: `${WORKTREE}.sandbox/home` }, ...more },
  };
  const tmp = join(scratch, 'tmp');
  const command = await onMacOS({ policy, scratch, tmp, onRefusal() {} }).finally(() => process.chdir(before.cwd));
  const words = execFileSync('bash', ['-c', `printf '%s\\0' ${command}`], { encoding: 'utf8' }).split('\0');
  const profile = words[words.indexOf('/usr/bin/sandbox-exec') + 2];
  const rules = profile.split(/^(?=\((?:allow|deny) )/m);
  const covers = (rule, subject) =>
    /^\(\w+ [\w*-]+\)/.test(rule) ||
    [...rule.matchAll(/\((subpath|literal|regex|remote ip) ("(?:[^"\\]|\\.)*")\)/g)].some(([, kind, quoted]) => {
      const value = JSON.parse(quoted);
      if (kind === 'regex') return new RegExp(value).test(subject);
      if (kind === 'remote ip') return value.endsWith(':*') || value.endsWith(`:${subject}`);
      return subject === value || (kind === 'subpath' && subject.startsWith(`${value}/`));
    });
  const may = (operation) => (subject) =>
    rules
      .findLast(
        (rule) =>
          rule
            .split(/\s*[()]\s*/)[1]
            .split(' ')
            .includes(operation) && covers(rule, subject),
      )
      ?.startsWith('(allow') ?? false;
  return { tmp, profile, script: words.at(-2), may };
}

test("it reads the system and what is lent, and nothing else of the user's", async () => {
  const open = ['/usr/bin/git', `${HOME}/.nvm/nvm.sh`, `${HOME}/repo/.git/objects/ab`, `${WORKTREE}/a`];
  const closed = [`${HOME}/.ssh/key`, `${HOME}/repo/.env`, `${GAFFER}/token.json`, '/Users/bob/a', '/private/tmp/a'];
  expect([...open, ...closed].filter((await build()).may('file-read*'))).toEqual(open);
});

test("with the whole home granted, Gaffer's folders stay hidden and the worktree in them does not", async () => {
  const { may } = await build({ read: [HOME], hide: [GAFFER, `${HOME}/gaffer-work`] });
  const open = [`${HOME}/notes`, `${WORKTREE}/a`, `${GAFFER}/caches/1/a`];
  expect([...open, `${GAFFER}/token.json`, `${HOME}/gaffer-work/2/a`].filter(may('file-read*'))).toEqual(open);
});

test.each(['file-write*', 'file-write-create'])(
  "%s: an editor's folders and dotfiles are files like any other",
  async (it) => {
    const { may, tmp } = await build();
    const names = ['node_modules/a/.idea/b', '.vscode/settings.json', '.gitmodules', '.mcp.json'];
    const open = [WORKTREE, tmp, `${GAFFER}/caches/1`].flatMap((folder) => names.map((name) => join(folder, name)));
    expect([...open, `${HOME}/.zshrc`, `${HOME}/.nvm/nvm.sh`, `${GAFFER}/a`].filter(may(it))).toEqual(open);
  },
);

test("tests listen and connect on loopback, but reach only the machine's services that are listed", async () => {
  const { may, profile } = await build({ ports: [5432] });

  expect(['3000', '50000', '5432', '6379', '7233'].filter(may('network-outbound'))).toEqual(['3000', '50000', '5432']);
  expect(profile.match(/(?<=\(allow network-outbound \(remote ip ")[^:]+/g)).toEqual(['localhost', 'localhost']);
  expect(profile).toContain('(allow network-bind (local ip "*:*"))');
  expect(profile).toContain('(allow mach-lookup (global-name "com.apple.trustd.agent"))');
});

test('Claude Code gets its temporary folder, and Java and Yarn the proxy with its password', async () => {
  const { script, tmp } = await build();
  const lines = execFileSync('bash', ['-c', `exec 3>/dev/null; ${script}`], { encoding: 'utf8' }).split('\n');
  const env = Object.fromEntries(lines.map((line) => line.split(/=(.*)/)));
  const { port, password } = new URL(env.HTTPS_PROXY);

  expect(env).toMatchObject({ TMPDIR: tmp, CLAUDE_CODE_TMPDIR: tmp, YARN_HTTPS_PROXY: env.HTTPS_PROXY });
  expect(env.JAVA_TOOL_OPTIONS).toMatch(
    new RegExp(`https.proxyPort=${port} .*Password=${password} .*javaagent:/.*jar`),
  );
});

test('a login in the keychain is refused beforehand, with the way to another', async () => {
  const start = (kind, env) => () => assertLoginInReach({ kind, args: [] }, { HOME: root, ...env }, 'darwin');

  expect(start('claude')).toThrow(/keychain.*claude setup-token/);
  expect(start('claude', { CLAUDE_CODE_OAUTH_TOKEN: 'token' })).not.toThrow();
  expect(start('codex')).not.toThrow();
  await writeFiles(root, { '.claude/settings.json': '{"apiKeyHelper": "key.sh"}' });
  expect(start('claude')).not.toThrow();
});

test('"Operation not permitted" is advised on as a read or a write', async () => {
  const [dir, home] = [join(root, 'launch'), join(root, 'home')];
  mkdirSync(join(home, 'out'), { recursive: true });
  await writeFiles(home, { 'sdk/a': '', 'docs/b': '' });
  const policy = { read: [join(home, 'docs'), '/usr', '/bin'], write: [], hide: [], gaffers: [], withheld: [] };
  const complaints = [
    `cat: ${home}/sdk/a: Operation not permitted`,
    `Error: EPERM: operation not permitted, open '${home}/docs/b'`,
    `PermissionError: [Errno 1] Operation not permitted: '${home}/out/new'`,
    'bash: /bin/sh: Operation not permitted',
  ];
  await writeFiles(dir, {
    'sandbox.json': JSON.stringify({ ...policy, granted: NO_GRANTS, home: { inside: '/inside', outside: home } }),
    stdout: complaints.join('\n'),
  });

  const advice = denialsOf(dir).map((it) => it.split('[sandbox]: ')[1]);
  expect(advice).toEqual(['read = ["~/sdk/a"]', 'write = ["~/docs/b"]', 'write = ["~/out"]']);
});
