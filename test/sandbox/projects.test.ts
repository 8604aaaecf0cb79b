// Real package managers and compilers, with no setting but `sandbox = true`. Their registry is the test's own, which
// the user's files name and the user's proxy serves.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { packageFile } from '../../src/files/package.js';
import { check, script, useWorld } from '../world/index.js';
import { server, wheelOf, writeFiles } from './scene.js';

const REGISTRY = 'http://packages.invalid';
const served = {};
let proxy;

const world = useWorld();
const python = join(dirname(realpathSync(packageFile('.tools/bin/pytest'))), 'python3');
const sh = (command, cwd) => world.exec('bash', ['-c', command], { cwd, reject: true });

/** Serves what `command` makes of `files`. */
async function publish(name, files, command) {
  const dir = world.path('package');
  await writeFiles(dir, files);
  await sh(command, dir);
  served[`/${name}`] = readFileSync(join(dir, name));
  return served[`/${name}`];
}

beforeAll(async () => {
  proxy = await server({ answer: (url) => served[new URL(url, REGISTRY).pathname] ?? '' });
  await writeFiles(world.env.HOME, {
    '.npmrc': `registry=${REGISTRY}/\n`,
    '.config/pip/pip.conf': `[global]\nindex-url = ${REGISTRY}/simple\ntrusted-host = packages.invalid\n`,
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+${REGISTRY}/"\n`,
  });
});

/** The base's test fails for want of the coder's edit, and the coder runs it too. */
async function expectToShip({ files, setup, test, edit, prepare }) {
  const repo = await world.repo({ files });
  const command = (await prepare?.(repo)) ?? test;
  const config = { sandbox: true, setup, checks: [check(command)], agent: script(`${edit} && ${command}`) };
  await repo.commit({ 'gaffer.toml': stringify(config) });
  const env = { HTTP_PROXY: proxy.url, PATH: `${world.env.PATH}:${dirname(process.execPath)}` };
  const run = await world.json(['run', 'Mend it.'], { cwd: repo.dir, env });

  expect(run).toMatchObject({
    outcome: { status: 'shipped' },
    checks: [{ result: 'passed', counts: { passed: 1 }, baseline: 'failed' }],
    diff: { files: 1 },
  });
  expect(run.warnings.filter(({ kind }) => kind === 'sandbox_denied')).toEqual([]);
}

test.concurrent('a Node project installs, builds and is tested', async () => {
  const manifest = { name: 'answer', version: '1.0.0' };
  const contents = { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = 42' };
  await publish('answer.tgz', contents, 'tar czf answer.tgz package');
  const versions = { '1.0.0': { ...manifest, dist: { tarball: `${REGISTRY}/answer.tgz` } } };
  served['/answer'] = JSON.stringify({ name: 'answer', versions });

  await expectToShip({
    files: {
      '.gitignore': 'node_modules\nbuilt.js\n',
      'package.json': JSON.stringify({
        dependencies: { answer: '1' },
        scripts: { pretest: 'cp guess.js built.js', test: 'node --test' },
      }),
      'guess.js': 'module.exports = 41',
      'guess.test.js': `require('node:test')('is right', (t) => t.assert.equal(require('./built'), require('answer')))`,
    },
    setup: 'npm install --no-package-lock --no-audit --no-update-notifier',
    test: 'npm test --no-update-notifier',
    edit: "echo 'module.exports = 42' > guess.js",
  });
  expect(existsSync(join(world.env.HOME, '.npm'))).toBe(false);
});

test.concurrent("a Python project installs, and is tested with the virtual environment in the user's checkout", async () => {
  const { wheel, contents } = wheelOf('ANSWER = 42');
  await publish(wheel, contents, `${python} -m zipfile -c ${wheel} *`);
  served['/simple/answer/'] = `<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`;

  await expectToShip({
    files: {
      '.gitignore': '.venv\nvendor\n__pycache__\n',
      'pytest.ini': '[pytest]\npythonpath = . vendor\n',
      'guess.py': 'GUESS = 0',
      'test_guess.py': 'import answer, guess\ndef test_is_right(): assert guess.GUESS == answer.ANSWER\n',
    },
    setup: `${python} -m pip install --disable-pip-version-check --target vendor answer`,
    edit: "echo 'GUESS = 42' > guess.py",
    async prepare({ dir }) {
      await sh(`${python} -m venv --without-pip --system-site-packages .venv`, dir);
      return `${dir}/.venv/bin/python -m pytest`;
    },
  });
});

test.concurrent('a Rust project fetches a crate, builds and is tested', async () => {
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
  const contents = {
    'answer-1.0.0/Cargo.toml': manifest('answer'),
    'answer-1.0.0/src/lib.rs': 'pub const IT: u8 = 42;',
  };
  const crate = await publish('answer.crate', contents, 'tar czf answer.crate answer-1.0.0');
  const cksum = createHash('sha256').update(crate).digest('hex');
  served['/config.json'] = JSON.stringify({ dl: `${REGISTRY}/{crate}.crate` });
  served['/an/sw/answer'] = JSON.stringify({ name: 'answer', vers: '1.0.0', deps: [], features: {}, cksum });

  await expectToShip({
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': `${manifest('guess')}[dependencies]\nanswer = "1"\n`,
      'src/lib.rs': 'pub const IT: u8 = 41;',
      'tests/guess.rs': '#[test] fn is_right() { assert_eq!(guess::IT, answer::IT) }',
    },
    test: 'cargo test --test guess',
    edit: "echo 'pub const IT: u8 = 42;' > src/lib.rs",
  });
  expect(existsSync(join(world.env.HOME, '.cargo/registry'))).toBe(false);
});
