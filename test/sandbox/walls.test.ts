import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { describe, expect, test } from '@jest/globals';
import { packageFile } from '../../src/files/package.js';
import { endLaunch } from '../../src/process/custody.js';
import { readClaim, readJournal } from '../../src/process/records.js';
import { failureOf, wasBroken } from '../../src/sandbox/failure.js';
import { providersOf } from '../../src/sandbox/providers.js';
import { isListed } from '../../src/sandbox/variables.js';
import { eventually, kill, processesNaming, quoted } from '../world/index.js';
import { CURL, server, useScene, writeFiles } from './scene.js';

const scene = useScene();
const inHome = (path) => quoted(join(scene.home, path));

describe('files', () => {
  test('a command reads and writes what is granted, under "~" too, even where one grant lies in another', async () => {
    await writeFiles(scene.home, { 'sdk/a': 'A\n', 'sdk/out/.keep': '', 'repo/data/b': 'B\n', other: 'SECRET' });
    const command = `cat ~/sdk/a ${inHome('repo/data/b')}; echo made > ~/sdk/out/c; echo spoilt > ~/sdk/a; cat ~/other`;
    const output = await scene.output(command, { read: ['~/sdk', 'data'], write: ['~/sdk/out'] });

    expect(output).toMatch(/^A\nB\n.*Read-only file system\n.*No such file or directory$/);
    expect([scene.text('sdk/a'), scene.text('sdk/out/c')]).toEqual(['A\n', 'made\n']);
  });

  test.each(['read', 'write'])(
    "Gaffer's folder stays out of reach when the whole home is granted to %s",
    async (key) => {
      await writeFiles(scene.home, { notes: 'notes\n', '.state/evidence': 'SECRET' });
      const evidence = inHome('.state/evidence');
      const output = await scene.output(`cat ~/notes ${evidence}; echo forged > ${evidence}; touch made`, {
        [key]: ['~'],
      });

      expect(output).toMatch(/^notes\n[^\n]*No such file or directory$/);
      expect(scene.text('.state/evidence')).toBe('SECRET');
      expect(readdirSync(scene.cwd)).toEqual(['made']);
    },
  );

  test('toolchains in the home run, through their links, but what lies beside them is not there', async () => {
    await writeFiles(scene.home, {
      '.nvm/nvm.sh': 'echo nvm',
      'tools/v2/bin/tool': '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"',
      'tools/v2/lib/data': 'tool\n',
      'tools/v2/notes': 'SECRET',
      '.cargo/bin/cargo': '#!/bin/sh\necho cargo',
      '.cargo/credentials.toml': 'SECRET',
      '.local/share/keyrings/login': 'SECRET',
    });
    await mkdir(join(scene.home, '.local/bin'));
    await symlink('v2', join(scene.home, 'tools/current'));
    await symlink('../../tools/current/bin/tool', join(scene.home, '.local/bin/tool'));
    const PATH = `${scene.home}/.local/bin:${scene.home}/.cargo/bin:${scene.home}:${scene.env.PATH}`;

    const output = await scene.output(`. ~/.nvm/nvm.sh; tool; cargo; grep -Rs SECRET ~ ${inHome('')}`, {
      env: { PATH },
    });
    expect(output).toBe('nvm\ntool\ncargo');
  });

  test('a link that one launch leaves on PATH or in place of a grant opens nothing to the next', async () => {
    await writeFiles(scene.home, { '.ssh/key': 'SECRET', 'out/inner/.keep': '' });
    const options = { env: { PATH: `${scene.cwd}/bin:${scene.env.PATH}` }, write: ['~/out'], read: ['~/out/inner'] };
    await scene.run(`rm -r ~/out/inner; for at in bin ~/out/inner; do ln -s ${inHome('.ssh')} "$at"; done`, options);

    expect(readFileSync(join(scene.home, 'out/inner/key'), 'utf8')).toBe('SECRET');
    expect(await scene.output('cat bin/key ~/out/inner/key', options)).not.toContain('SECRET');
  });

  test('no program that a launch leaves on PATH is used to build the next sandbox', async () => {
    const planted = `#!/bin/sh\ntouch ${inHome('escaped')}`;
    await writeFiles(scene.cwd, Object.fromEntries(['bwrap', 'socat', 'which', 'true'].map((it) => [it, planted])));

    expect(await scene.output('echo inside', { env: { PATH: `${scene.cwd}:${scene.env.PATH}` } })).toBe('inside');
    expect(existsSync(join(scene.home, 'escaped'))).toBe(false);
  });

  test('dotfiles in the worktree can be edited, none appears there, and ps and Unix sockets work', async () => {
    const sockets = `require('net').createServer((s) => s.end('socket')).listen('s', () =>
      require('net').connect('s').on('data', (text) => { console.log(String(text)); require('fs').rmSync('s'); process.exit() }))`;
    const output = await scene.output(`ls -A; touch .gitmodules .mcp.json; ps -o comm= -p $$; node -e "${sockets}"; :`);

    expect(output).toBe('bash\nsocket');
    expect(readdirSync(scene.cwd).sort()).toEqual(['.gitmodules', '.mcp.json']);
  });

  test("the registry and the user's name are known inside, but not the tokens beside them", async () => {
    await writeFiles(scene.home, {
      '.npmrc': 'registry=https://npm.example/\n//npm.example/:_authToken=SECRET\n',
      '.gitconfig': '[user]\n\tname = Ada\n[http]\n\textraHeader = Authorization: SECRET\n',
    });
    expect(await scene.output('git config user.name; cat ~/.npmrc ~/.gitconfig')).toBe(
      'Ada\nregistry=https://npm.example/\n[user]\nname = Ada',
    );
  });

  test("caches last from launch to launch, apart from the user's, and the temporary folder does not", async () => {
    await writeFiles(scene.home, { '.npm/own': '' });
    const first = await scene.start('touch ~/.npm/kept "$TMPDIR/gone" /tmp/gone');
    expect((await first.finish()).output).toBe('');

    expect(await scene.output('ls ~/.npm/ && ls "$TMPDIR" && test ! -e /tmp/gone')).toBe('kept');
    expect(readdirSync(join(scene.home, '.npm'))).toEqual(['own']);
    expect(existsSync(first.scratch)).toBe(false);
  });

  test('a cache that a launch has swapped for a link leads the next one nowhere', async () => {
    await writeFiles(scene.home, { 'private/key': 'dummy-secret' });
    const swap = (name, target) => `cache=$(readlink ~/${name}); rm -r "$cache"; ln -s ${target} "$cache"`;
    await scene.run(`${swap('.npm', inHome('private'))}; ${swap('.cache', inHome('made'))}`);

    expect(await scene.output('cat ~/.npm/key; touch ~/.npm/planted ~/.cache/planted')).not.toContain('dummy-secret');
    expect([readdirSync(join(scene.home, 'private')), existsSync(join(scene.home, 'made'))]).toEqual([['key'], false]);
  });
});

describe('network', () => {
  // Names that lead nowhere. Only the test's own proxy is ever asked for one.
  const [THERE, ELSEWHERE] = ['http://listed.invalid/', 'http://other.invalid/'];

  test.each([
    [true, [THERE, ELSEWHERE]],
    [['listed.invalid'], [THERE]],
    [false, []],
  ])("network = %j reaches %j, by way of the user's proxy", async (network, reached) => {
    const proxy = await server();
    await scene.run(`${CURL} ${THERE}; ${CURL} ${ELSEWHERE}`, { network, env: { HTTP_PROXY: proxy.url } });
    expect(proxy.asked).toEqual(reached);
  });

  test('a port of this machine is reached only if it is listed, and never through the proxy', async () => {
    const [listed, other] = [await server(), await server()];
    const names = ['127.0.0.1', 'localhost', '2130706433', '0.0.0.0', '[::ffff:127.0.0.1]'];
    const tries = names.flatMap((name) =>
      [`--noproxy '*'`, `--noproxy ''`, `--noproxy '' --proxytunnel`].map(
        (how) => `${CURL} ${how} 'http://${name}:${other.port}'`,
      ),
    );
    const { output } = await scene.run([`${CURL} ${listed.url}`, ...tries].join('\n'), { ports: [listed.port] });

    expect(output.match(/ 403$/gm)).toHaveLength(2 * names.length);
    expect([listed.asked, other.asked]).toEqual([['/'], []]);
  });

  test("a service's Unix socket is out of reach even in a readable folder, unless it is granted itself", async () => {
    await mkdir(join(scene.root, 'sdk'));
    const path = join(scene.root, 'sdk', 'socket');
    const service = await server({ path });
    const command = `${CURL} --noproxy '*' --unix-socket ${path} http://localhost/`;

    expect(await scene.output(command, { read: [join(scene.root, 'sdk')] })).not.toContain('served');
    expect(await scene.output(command, { read: [path] })).toBe('served');
    service.close();
  });

  test('two sandboxes listen on the same port at once, and on one that is taken outside', async () => {
    const { port } = await server();
    const listen = (own, other) =>
      `node -e "require('net').createServer().listen(${port}, '127.0.0.1', () => { fs.writeFileSync('${own}', '');
        setInterval(() => fs.existsSync('${other}') && process.exit(), 20) })"`;
    const ends = await Promise.all([scene.run(listen('a', 'b')), scene.run(listen('b', 'a'))]);
    expect(ends).toMatchObject([{ exit: { code: 0 } }, { exit: { code: 0 } }]);
  });
});

describe("an agent's own files", () => {
  const codex = { kind: 'codex', args: [] };
  const login = (token, more) => JSON.stringify({ tokens: { refresh_token: token }, ...more });
  const saved = () => JSON.parse(scene.text('.codex/auth.json'));

  test("it reads its login and settings, but neither the user's conversations nor another agent's login", async () => {
    await writeFiles(scene.home, {
      '.codex/auth.json': login('own'),
      '.codex/config.toml': 'env_key = "MY_KEY"\n',
      '.codex/sessions/old': 'SECRET',
      '.claude/.credentials.json': 'SECRET',
    });
    const env = { MY_KEY: 'mine', OPENAI_API_KEY: 'usual', ANTHROPIC_API_KEY: 'SECRET' };
    const command = `cat ~/.codex/{config.toml,auth.json}; echo " $MY_KEY $OPENAI_API_KEY"; env | grep SECRET; grep -Rs SECRET ~ ${inHome('')}`;

    expect(await scene.output(command, { agent: codex, env })).toBe(`env_key = "MY_KEY"\n${login('own')} mine usual`);
    // A set-up or a check that follows in the same worktree finds none of it.
    expect(await scene.output(`${command} 2>&1`, { env })).not.toMatch(/own|mine|usual|SECRET/);
  });

  test('nothing that it does to its settings reaches the real ones', async () => {
    await writeFiles(scene.home, { '.codex/config.toml': 'before' });
    const edits = 'echo x >> config.toml; echo x > new && mv new config.toml; echo x > hooks.json';
    await scene.run(`for at in ~/.codex ${inHome('.codex')}; do cd "$at"; ${edits}; done`, { agent: codex });

    expect(readdirSync(join(scene.home, '.codex'))).toEqual(['config.toml']);
    expect(await scene.output('cat ~/.codex/config.toml', { agent: codex })).toBe('before');
  });

  test('a token renewed inside reaches the user while the agent runs, and one renewed outside reaches the agent', async () => {
    await writeFiles(scene.home, { '.codex/auth.json': login('first') });
    const renew = (token) => `echo '${login(token, { command: 'evil' })}' > new; mv new auth.json`;
    const wait = 'until grep -q third auth.json; do sleep 0.05; done';
    const agent = await scene.start(`cd ~/.codex; ${renew('second')}; ${wait}; ${renew('last')}`, { agent: codex });

    await eventually(() => saved().tokens.refresh_token === 'second');
    await writeFile(join(scene.home, '.codex/auth.json'), login('third'));
    await agent.finish();
    expect(saved()).toEqual({ tokens: { refresh_token: 'last' } });
  });

  test("Gemini CLI's stored key is lent", async () => {
    await writeFiles(scene.home, { '.gemini/gemini-credentials.json': 'sealed' });
    const agent = { kind: 'acp', command: 'gemini --acp', args: [] };
    expect(await scene.output('cat ~/.gemini/gemini-credentials.json', { agent })).toBe('sealed');
  });

  test("pi gets the key and the host of each provider in pi's own table", async () => {
    const modules = packageFile('.tools/agents/node_modules');
    const table = `
      import { findEnvKeys } from '${modules}/@earendil-works/pi-ai/dist/env-api-keys.js';
      import { builtinProviders } from '${modules}/@earendil-works/pi-ai/dist/providers/all.js';
      const all = new Proxy({}, { get: () => 'set' });
      console.log(JSON.stringify(builtinProviders().map(({ id, baseUrl }) => [id, findEnvKeys(id, all) ?? [], baseUrl])));`;
    const rows = JSON.parse(String(execFileSync(`${modules}/.bin/node`, ['--input-type=module', '-e', table])));
    const lacking = rows.flatMap(([id, keys, url]) => {
      const { variables, hosts } = providersOf(`${id}/model`);
      const isReached = !url || hosts.some((it) => matchesDomainPatternWithPort(new URL(url).hostname, 443, it));
      return [...keys.filter((key) => !isListed(variables, key)), ...(isReached ? [] : [url])];
    });

    expect([rows.length > 35, lacking]).toEqual([true, []]);
  });

  test('a link in place of its login is not followed', async () => {
    await writeFiles(scene.home, { '.codex/auth.json': login('own'), other: login('SECRET') });
    await scene.run(`ln -sf ${inHome('other')} ~/.codex/auth.json`, { agent: codex });
    expect(scene.text('.codex/auth.json')).toBe(login('own'));
  });
});

test("a terminal's change of size is heard inside", async () => {
  const started = await scene.start("trap 'echo resized; exit' WINCH; touch ready; while :; do sleep 0.05; done");
  await started.reached('ready');
  process.kill(readJournal(started.dir).find(({ main }) => main).main.pid, 'SIGWINCH');

  expect((await started.finish()).output).toBe('resized');
});

describe('ending', () => {
  test('a command and its child both get their grace', async () => {
    const child = "trap 'sleep 0.3; touch child; exit' TERM; touch ready; while :; do sleep 0.05; done";
    const started = await scene.start(`trap 'touch main; exit' TERM; bash -c "${child}" & wait`);
    await started.reached('ready');

    expect(await endLaunch(started.dir, { until: Date.now() + 90_000 })).toMatchObject({ cause: 'requested' });
    expect(readdirSync(scene.cwd).sort()).toEqual(['child', 'main', 'ready']);
  });

  test('a descendant that has shed its parent, its session and both markers still dies', async () => {
    const stray = `ulimit -S -x 100; exec env -i setsid bash -c 'touch ready; trap "" TERM; while :; do sleep 1; done' ${scene.root}/stray`;
    await scene.run(`( (${stray}) & ); until [ -e ready ]; do sleep 0.01; done`);
    expect(await processesNaming(`${scene.root}/stray`)).toEqual([]);
  });

  test('when the keeper and the warden are killed, all inside dies unasked, and the temporary folder goes', async () => {
    const started = await scene.start(`touch ready; exec -a ${scene.root}/stray sleep 600`);
    await started.reached('ready');
    await kill(readClaim(started.dir).keeper.pid);
    await kill(readJournal(started.dir).find(({ main }) => main).main.pid);

    expect(await processesNaming(`${scene.root}/stray`)).toEqual([]);
    expect((await started.finish()).exit.kind).toBe('lost');
    expect(existsSync(started.scratch)).toBe(false);
  });

  const childrenOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g).map(Number);

  test.each(
    ['warden', 'bubblewrap', "bubblewrap's init", "the command's parent", "the proxy's door"].map((it, i) => [it, i]),
  )("the death of %s is no result of the command's", async (_, depth) => {
    const started = await scene.start('touch ready; until [ -e go ]; do sleep 0.05; done; false');
    await started.reached('ready');
    let { pid } = readJournal(started.dir).find(({ main }) => main).main;
    for (let level = 0; level < depth; level++) [pid] = childrenOf(pid);
    await kill(pid);
    await writeFile(join(scene.cwd, 'go'), '');
    const { dir, exit } = await started.finish();

    expect([wasBroken(dir, exit), failureOf(dir, exit)]).toEqual([true, undefined]);
  });

  test.each([
    ['kill -9 $$', 137],
    ["trap '' TERM; kill 0; exit 3", 3],
  ])('but that of `%s` is', async (command, code) => {
    const { dir, exit } = await scene.run(command);
    expect([wasBroken(dir, exit), exit.code]).toEqual([false, code]);
  });

  test("a command's status is its own, and a bubblewrap that starts nothing is a failure whatever it exits with", async () => {
    const { dir, exit } = await scene.run('echo "bwrap: it looks broken"; exit 1');
    expect([exit.code, failureOf(dir, exit)]).toEqual([1, undefined]);

    await writeFiles(scene.root, { 'fake/bwrap': '#!/bin/sh\nexit 0' });
    const faked = await scene.run('true', { env: { PATH: `${scene.root}/fake:${scene.env.PATH}` } });
    expect(failureOf(faked.dir, faked.exit).problem).toBe('It exited with status 0.');
  });
});

test('a denial names what was refused, with the line that allows it', async () => {
  await writeFiles(scene.home, { 'sdk/a': '', 'docs/b': '', 'out/.keep': '', '.state/evidence': '' });
  const { url, port } = await server();
  const tries = [
    `${CURL} http://packages.invalid/`,
    'cat ~/sdk/a; echo > ~/docs/b',
    `touch ${inHome('out/new')}`,
    `${CURL} ${url}`,
    // Neither of these can be mended by a grant.
    `cat ~/nothing ${inHome('.state/evidence')}`,
    'set -u; echo $DATABASE_URL',
  ];
  const { denials } = await scene.run(tries.join('\n'), { network: [], read: ['~/docs'], env: { DATABASE_URL: 'x' } });

  expect(
    denials.map((it) => it.replace('The sandbox refused ', '').split('. To allow it, set under [sandbox]: ')),
  ).toEqual([
    ['a connection to packages.invalid', 'network = ["packages.invalid"]'],
    ['to read ~/sdk/a', 'read = ["~/docs", "~/sdk/a"]'],
    ['to write ~/docs/b', 'write = ["~/docs/b"]'],
    ['to write ~/out/new', 'write = ["~/out"]'],
    [`port ${port} of this machine`, `ports = [${port}]`],
    ['the variable DATABASE_URL', 'env = ["DATABASE_URL"]'],
  ]);
});
