import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Git } from '../../../dist/git/git.js';
import { ciFilesIn } from '../../../dist/run/delivery/ci-files.js';

test('a base has CI for pull requests if one of its workflows names that event', async () => {
  const asking = {
    '.forgejo/workflows/ci.yaml': 'on:\n  pull_request:\n',
    '.github/workflows/ci.yml': 'on: [push, pull_request]',
    '.gitlab-ci.yml': '- if: $CI_PIPELINE_SOURCE == "merge_request_event"',
  };
  const others = {
    '.github/workflows/release.yml': 'on: release\n#pull_request:\nif: github.event.pull_request.merged',
    '.github/workflows/greet.yml': 'on: pull_request_review',
    'examples/.github/workflows/ci.yml': 'on: pull_request',
  };
  const dir = await mkdtemp(join(tmpdir(), 'gaffer-ci-files-'));
  const git = new Git(dir, { PATH: process.env.PATH });
  const treeWith = async (files) => {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(dir, path)), { recursive: true });
      await writeFile(join(dir, path), text);
    }
    await git.text(['add', '.']);
    return git.text(['write-tree']);
  };
  try {
    await git.text(['init']);
    expect(await ciFilesIn(git, await treeWith(others))).toEqual([]);
    expect(await ciFilesIn(git, await treeWith(asking))).toEqual(Object.keys(asking));
  } finally {
    await rm(dir, { recursive: true });
  }
});
