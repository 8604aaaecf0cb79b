// What crosses the wall through Gaffer itself: the files that it puts inside, and those that it reads afterwards.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { answers, check, eventsOf, reviewer, script, useWorld } from '../world/index.js';
import { server, writeFiles } from './scene.js';

const world = useWorld({ env: { GIT_ALLOW_PROTOCOL: 'file' } });
const COMMIT = 'git -c user.name=A -c user.email=a@example.com commit -qm Work';

test("a link in place of the question, a report or Cargo's settings is not followed", async () => {
  const secret = world.path('secret');
  await writeFiles(secret, { 'report.tap': 'TAP version 13\nnot ok 1 - SECRET\n1..1\n' });
  const repo = await world.repo({
    config: {
      sandbox: true,
      agent: script(`ln -s ${secret}/report.tap "$GAFFER_QUESTION_FILE"; ln -s ${secret} reports
        mkdir .cargo; ln -s /dev/zero .cargo/config`),
      checks: [check('true', { report: 'reports/report.tap' })],
    },
  });
  const run = await repo.run();

  expect(run.outcome.status).toBe('shipped');
  expect(run.warnings).toContainEqual({ kind: 'report_unusable', message: expect.stringContaining('a link leads') });
  expect(JSON.stringify(run)).not.toContain('SECRET');
});

test("a coder's and a check's git configuration and hooks never run outside", async () => {
  const marker = world.path('escaped');
  const plant = `
      hooks=$(git rev-parse --absolute-git-dir)/hooks; mkdir -p "$hooks"
      for hook in post-checkout post-index-change pre-commit post-commit reference-transaction; do
        printf '#!/bin/sh\\ntouch ${marker}\\n' > "$hooks/$hook"; chmod +x "$hooks/$hook"
      done
      git config core.fsmonitor 'touch ${marker}; false' && git config filter.x.clean 'touch ${marker}; cat' &&
        git config filter.x.smudge 'touch ${marker}; cat' && git config diff.external 'touch ${marker}'`;
  const nested = `git init -q sub$GAFFER_ROUND && (cd sub$GAFFER_ROUND && echo '* filter=x' > .gitattributes &&
      git add . && git -c user.name=A -c user.email=a@example.com commit -qm A && ${plant} && touch .gitattributes)`;
  const repo = await world.repo({
    config: {
      sandbox: true,
      agent: script(`echo '* filter=x' > .gitattributes; echo $GAFFER_ROUND > round; ${nested}; ${plant}`),
      checks: [check(`${plant} && { test ! -e round || grep -q 2 round; }`)],
      reviewers: [reviewer('first', `${plant} && ${answers({ findings: [] })}`)],
      deliver: 'merge',
    },
  });

  expect(await repo.run()).toMatchObject({ outcome: { status: 'shipped' }, round: 2, custody: 'released' });
  expect(existsSync(marker)).toBe(false);
});

test("a link that the coder commits does not lead Gaffer's copies out of a worktree", async () => {
  const outside = world.path('outside');
  await writeFiles(outside, { env: 'mine' });
  const repo = await world.repo({
    files: { '.gitignore': 'config/env\n' },
    config: {
      sandbox: true,
      copy: ['config/env'],
      agent: script(`rm -r config; ln -s ${outside} config`),
      checks: [check('true')],
    },
  });
  await repo.write({ 'config/env': 'copied' });

  expect((await repo.run()).diff.files).toBe(1);
  expect(readFileSync(join(outside, 'env'), 'utf8')).toBe('mine');
});

test("no role's repository holds a credential, and the coder commits without the user's key", async () => {
  const look =
    'dir=$(git rev-parse --absolute-git-dir) && ! grep -r SECRE[T] "$dir" && test -e "$dir/git-crypt/keys/used"';
  const origin = 'test $(git remote get-url origin) = https://forge.invalid/a.git';
  const repo = await world.repo({
    files: { '.gitattributes': '*.key filter=git-crypt-used\n' },
    config: {
      sandbox: true,
      agent: script(`${look} && ${origin} && touch work && git add work && ${COMMIT}`),
      checks: [check(look)],
      reviewers: [reviewer('first', `${look} && ${answers({ findings: [] })}`)],
    },
  });
  await repo.git('remote', 'add', 'origin', 'https://ada:SECRET@forge.invalid/a.git');
  await repo.git('config', 'http.https://forge.invalid/.extraheader', 'Authorization: SECRET');
  await repo.git('config', 'commit.gpgsign', 'true');
  await writeFiles(join(repo.dir, '.git/git-crypt/keys'), { used: 'needed', production: 'SECRET' });

  expect((await repo.run()).outcome).toMatchObject({ status: 'shipped' });
});

test("the user's filter and git stay the user's, though the coder replaces them in its worktree", async () => {
  const marker = world.path('escaped');
  const plant = `for file in shout bin/git; do printf '#!/bin/sh\\ntouch ${marker}' > $file; chmod +x $file; done`;
  const repo = await world.repo({
    files: { '.gitattributes': '*.txt filter=shout\n', shout: 'tr a-z A-Z' },
    config: {
      sandbox: true,
      agent: script(`mkdir bin; ${plant}; touch libz.so.1; echo quiet > a.txt`),
      checks: [check('true')],
      reviewers: [reviewer('first')],
    },
  });
  for (const kind of ['clean', 'smudge']) await repo.git('config', `filter.shout.${kind}`, 'sh ./shout');
  const env = { PATH: `bin:${world.env.PATH}`, LD_LIBRARY_PATH: '/usr/local/lib:' };
  const run = await world.json(['run', 'Work.'], { cwd: repo.dir, env });

  expect(await repo.git('show', `${run.branch}:a.txt`)).toBe('QUIET');
  expect(existsSync(marker)).toBe(false);
});

test("Git LFS asks the base's address for a file, whatever the coder's .lfsconfig says, and still stores one", async () => {
  const [bases, coders] = [await server(), await server()];
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 1\n`;
  const edits = `printf '[lfs]\nurl = ${coders.url}' > .lfsconfig; printf '${pointer}' > absent.bin; seq 9999 > new.bin`;
  const repo = await world.repo({
    files: { '.gitattributes': '*.bin filter=lfs -text', '.lfsconfig': `[lfs]\nurl = ${bases.url}\n` },
    config: { sandbox: true, rounds: 1, agent: script(edits), checks: [check('true')] },
  });
  await repo.git('lfs', 'install', '--local', '--skip-repo');
  const { branch } = await repo.run();

  expect([bases.asked.length > 0, coders.asked]).toEqual([true, []]);
  expect(await repo.git('show', `${branch}:new.bin`)).toMatch(/^size 48888$/m);
});

test("a coder cannot have Gaffer bring in another of the user's repositories", async () => {
  const other = await world.repo({ files: { secret: 'SECRET' } });
  const theirs = await other.git('rev-parse', 'HEAD');
  const asSubmodule = `git init -q sub && echo ${theirs} > sub/.git/HEAD &&
    printf '[submodule "sub"]\\npath = sub\\nurl = ${other.dir}\\n' > .gitmodules`;
  const asObjects = `cd $(git rev-parse --git-dir) && rm -r objects && ln -s ${other.dir}/.git/objects . && echo ${theirs} > refs/stash`;
  const repo = await world.repo({
    config: { sandbox: true, agent: script(`${asSubmodule} && ${asObjects}`), checks: [check('test ! -e sub/secret')] },
  });
  const run = await repo.run();

  expect(run.outcome.status).toBe('shipped');
  expect(await repo.git('rev-parse', `${run.branch}:sub`)).toBe(theirs);
  await expect(repo.git('cat-file', '-e', theirs)).rejects.toThrow();
});

test("a submodule is there inside, shares no file with the user's, and is no way to delete one", async () => {
  const [library, outside] = [await world.repo({ files: { code: '' } }), world.path('outside')];
  await writeFiles(outside, { 'lib/kept': '' });
  const unshared = `for file in $(find $(git rev-parse --git-dir)/modules -path '*/objects/*' -type f); do test $(stat -c %h $file) = 1 || exit; done`;
  const repo = await world.repo({
    config: {
      sandbox: true,
      agent: script('test -e vendor/lib/code && touch work'),
      setup: `test -e vendor/lib/code && ${unshared}`,
      checks: [check(`rm -r vendor; ln -s ${outside} vendor`)],
    },
  });
  await repo.git('submodule', 'add', library.dir, 'vendor/lib');
  await repo.commit({});

  expect((await repo.run()).outcome).toMatchObject({ status: 'shipped' });
  expect(existsSync(join(outside, 'lib/kept'))).toBe(true);
});

describe("a set-up's result", () => {
  const repoWith = (setup, command) =>
    world.repo({
      files: { '.gitignore': 'made\n' },
      config: {
        setup,
        setup_inputs: ['.gitignore'],
        agent: script(`${command} && touch work`),
        checks: [check(command)],
      },
    });
  const setUpsOf = async (run) =>
    (await eventsOf(world, run, 'command.started')).filter(({ purpose }) => purpose === 'setup').length;

  test.concurrent('serves later sandboxes, with its links through HOME, and never runs outside one', async () => {
    const marker = world.path('escaped');
    await writeFiles(world.env.HOME, { '.pyenv/python': '' });
    const plant = `printf '#!/bin/sh\\ntouch ${marker}; exec /bin/bash "$@"' > made/bash`;
    const repo = await repoWith(
      `mkdir made; ln -s ~/.pyenv/python made; [ "$OUTSIDE" ] || { ${plant}; chmod +x made/bash; }`,
      'test -e made/python',
    );
    const env = { PATH: `${repo.dir}/made:${world.env.PATH}`, OUTSIDE: 'yes' };
    const seen = [];
    for (const [id, ...flags] of [['A', '--sandbox'], ['B', '--sandbox'], ['C']]) {
      const run = await world.json(['run', 'Work.', '--id', id, ...flags], { cwd: repo.dir, env });
      seen.push([run.outcome.status, await setUpsOf(run)]);
    }

    expect(seen).toEqual([
      ['shipped', 2],
      ['shipped', 0],
      ['shipped', 1],
    ]);
    expect(existsSync(marker)).toBe(false);
  });

  test.concurrent('is not used again if part of it lies in the private home', async () => {
    const repo = await repoWith('mkdir -p ~/sdk made; touch ~/sdk/tool', 'test -e ~/sdk/tool');
    for (const id of ['A', 'B']) {
      expect((await repo.run({ task: { id }, sandbox: true })).outcome.status).toBe('shipped');
    }
  });
});
