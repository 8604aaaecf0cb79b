// Real toolchains, set up as their users have them, with no grant. Their registry is a private host of the test's own.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../src/files/package.js';
import { environmentIn } from '../../src/run/environment/worktree.js';
import { ADDRESSES, canMakeNetworks, Lan } from './lan.js';
import { server, useScene, wheelOf, writeFiles } from './scene.js';

const scene = useScene();
const REGISTRY = 'http://packages.test:8080';
const python = join(dirname(realpathSync(packageFile('.tools/bin/pytest'))), 'python3');
const MANAGERS = ['bin', 'node_modules/.bin'].map((folder) => packageFile(`.tools/managers/${folder}`)).join(':');

(canMakeNetworks ? describe : describe.skip)('with no grant', () => {
  let served;
  let registry;
  let lan;
  beforeEach(async () => {
    served = {};
    const path = join(scene.root, 'registry');
    registry = await server({ path, answer: (url) => served[url] ?? '' });
    lan = await Lan.create(scene.root, { names: { 'packages.test': ADDRESSES[0] }, ports: { 8080: path } });
    scene.env.PATH = `${MANAGERS}:${scene.env.PATH}`;
  });
  afterEach(async () => {
    registry.close();
    await lan.close();
  });

  /** As the user would run it, in their checkout. */
  const outside = (command) =>
    execa({ env: scene.env, extendEnv: false })`${lan.enter} env --chdir=${scene.checkout} bash --norc -c ${command}`;

  async function publish(url, files, command) {
    await writeFiles(scene.checkout, files);
    await outside(command);
    served[url] = readFileSync(join(scene.checkout, 'packed'));
    return served[url];
  }

  async function expectAnswer(command, files, options) {
    await writeFiles(scene.cwd, files);
    const { output, denials } = await scene.run(command, { through: lan.enter, ...options });
    expect({ output, denials }).toEqual({ output: expect.stringMatching(/(^|\n)42$/), denials: [] });
  }

  test.each([
    ['pnpm install && pnpm exec node', { '.npmrc': `registry=${REGISTRY}/\n` }],
    [
      'yarn install && yarn node',
      { '.yarnrc.yml': `npmRegistryServer: ${REGISTRY}\nunsafeHttpWhitelist: [packages.test]` },
    ],
    ['bun install && bun', { '.bunfig.toml': `[install]\nregistry = "${REGISTRY}/"\n` }],
  ])('%s', async (command, settings) => {
    const manifest = { name: 'answer', version: '1.0.0' };
    const contents = { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = "42"' };
    await publish('/answer/-/answer-1.0.0.tgz', contents, 'tar czf packed package');
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${REGISTRY}/answer/-/answer-1.0.0.tgz` } } };
    const time = { '1.0.0': '2020-01-01T00:00:00Z' };
    served['/answer'] = JSON.stringify({ name: 'answer', 'dist-tags': { latest: '1.0.0' }, versions, time });
    await writeFiles(scene.home, settings);

    const files = { 'package.json': '{"dependencies": {"answer": "1"}}', 'a.cjs': 'console.log(require("answer"))' };
    await expectAnswer(`${command} a.cjs`, { ...files, 'yarn.lock': '', '.npmrc': 'update-notifier=false' });
  });

  test('uv makes an environment from the index in its settings', async () => {
    const { wheel, contents } = wheelOf('print(42)');
    await publish(`/${wheel}`, contents, `${python} -m zipfile -c packed *`);
    served['/simple/answer/'] = `<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`;
    await writeFiles(scene.home, { '.config/uv/uv.toml': `[[index]]\nurl = "${REGISTRY}/simple"\ndefault = true\n` });

    const files = { 'pyproject.toml': '[project]\nname = "a"\nversion = "1"\ndependencies = ["answer"]\n' };
    await expectAnswer('uv run python -m answer', files, { env: { PATH: `${dirname(python)}:${scene.env.PATH}` } });
  });

  test('Go fetches a module as "go env -w" has said', async () => {
    const module = 'example.test/answer';
    const contents = {
      [`${module}@v1.0.0/go.mod`]: `module ${module}\n`,
      [`${module}@v1.0.0/a.go`]: 'package answer\nconst It = 42\n',
    };
    await publish(
      `/${module}/@v/v1.0.0.zip`,
      contents,
      `${python} -c "import sys, zipfile; z = zipfile.ZipFile('packed', 'w'); [z.write(it) for it in sys.argv[1:]]; z.close()" */*/*`,
    );
    served[`/${module}/@v/v1.0.0.mod`] = `module ${module}\n`;
    served[`/${module}/@v/v1.0.0.info`] = '{"Version": "v1.0.0"}';
    await outside(`go env -w GOPROXY=${REGISTRY} GOSUMDB=off GOFLAGS='-mod=mod -modcacherw'`);

    await expectAnswer('go run .', {
      'go.mod': `module a\ngo 1.19\nrequire ${module} v1.0.0\n`,
      'a.go': `package main\nimport "${module}"\nfunc main() { println(answer.It) }\n`,
    });
  });

  test('Maven fetches from the mirror in its settings', async () => {
    const coordinates = '<groupId>a</groupId><artifactId>parent</artifactId><version>1</version>';
    const pom = `<project><modelVersion>4.0.0</modelVersion>${coordinates}<packaging>pom</packaging></project>`;
    served['/a/parent/1/parent-1.pom'] = pom;
    served['/a/parent/1/parent-1.pom.sha1'] = createHash('sha1').update(pom).digest('hex');
    const mirror = `<mirror><id>ours</id><mirrorOf>*</mirrorOf><url>${REGISTRY}</url></mirror>`;
    await writeFiles(scene.home, { '.m2/settings.xml': `<settings><mirrors>${mirror}</mirrors></settings>` });

    await expectAnswer('mvn --batch-mode validate && echo && echo 42', {
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><parent>${coordinates}</parent><artifactId>a</artifactId></project>`,
    });
  });

  test("mise runs the project's tool, once the user has trusted its file in the checkout", async () => {
    // mise finds no file in a folder with brackets in its name.
    scene.cwd = join(scene.gaffer, 'work', 'plain');
    const files = { 'mise.toml': '[tools]\nnode = "20.0.0"\n[env]\nANSWER = "{{ 6 * 7 }}"\n' };
    await writeFiles(scene.home, { '.local/share/mise/installs/node/20.0.0/bin/node': '#!/bin/sh\necho $ANSWER' });
    await writeFiles(scene.checkout, files);
    await writeFiles(scene.cwd, files);
    scene.env.MISE_OFFLINE = '1';
    await outside('cd; mise reshim');
    const users = { ...scene.env, PATH: `${scene.home}/.local/share/mise/shims:${scene.env.PATH}` };
    const inWorktree = () => environmentIn({ worktree: scene.cwd, checkout: scene.checkout, env: users, editable: [] });
    const options = () => ({ env: users, own: inWorktree(), through: lan.enter });
    expect(await scene.output('node', options())).toContain('not trusted');

    await outside('mise trust');
    await expectAnswer('node', files, options());
    const unconfined = execa({ env: inWorktree(), extendEnv: false })`${lan.enter} env --chdir=${scene.cwd} node`;
    expect((await unconfined).stdout).toBe('42');
  });

  test('Playwright finds the browser that it has downloaded, but not its profiles', async () => {
    const playwright = packageFile('node_modules/playwright-core');
    const { stdout: browser } = await outside(`node -p "require('${playwright}').chromium.executablePath()"`);
    const chromium = realpathSync(packageFile('.tools/bin/chromium'));
    await writeFiles('/', { [browser]: `#!/bin/sh\nexec ${chromium} "$@"` });
    mkdirSync(join(scene.home, '.cache/ms-playwright/mcp-chrome'));
    const page = `
      const { chromium } = require('${playwright}');
      const web = require('http').createServer((_, reply) => reply.end('42')).listen(3000, '127.0.0.1');
      chromium.launch({ channel: 'chromium' }).then(async (browser) => {
        const page = await browser.newPage();
        await page.goto('http://localhost:3000');
        console.log(await page.innerText('body'));
        await browser.close();
        process.exit();
      });`;

    // The project would have these two in its own folders.
    const read = [playwright, packageFile('.tools')];
    await expectAnswer('test ! -e ~/.cache/ms-playwright/mcp-chrome && node a.cjs', { 'a.cjs': page }, { read });
  });
});
