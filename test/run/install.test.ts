import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../src/files/package.js';
import { withPage } from '../operators/browser.js';
import { serve } from '../web/dashboard.js';
import { check, reviewer, script, useWorld } from '../world/index.js';

const world = useWorld();

/** A repository of this checkout's files as they are now, committed or not, with nothing built. */
async function sourceRepository() {
  const dir = world.path('source');
  await execa('git', ['init', '--bare', dir]);
  const git = execa({ cwd: packageFile(''), env: { GIT_DIR: dir, GIT_WORK_TREE: '.' } });
  await git`git add --all`;
  await git`git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit --message Source`;
  return `git+file://${dir}`;
}

// npm builds and packs what it installs from git, so this covers a tarball too.
test('installed from a git URL, gaffer ships a task and shows it in the dashboard', async () => {
  const project = world.path('project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await execa('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', await sourceRepository()], {
    cwd: project,
  });
  const repo = await world.repo({
    config: { agent: script('touch a'), checks: [check('true')], reviewers: [reviewer('r')] },
  });
  const gaffer = (...args) => world.exec(join(project, 'node_modules/.bin/gaffer'), args, { cwd: repo.dir });

  const { stdout, stderr } = await gaffer('run', 'Do it');
  await gaffer('down');
  expect(stdout + stderr).toContain('shipped (checked)');

  const web = await serve(world, { program: join(project, 'node_modules/.bin/gaffer') });
  await withPage(world, async (page) => {
    await page.goto(web.url);
    await page.getByRole('region', { name: 'Ready to land' }).getByText(basename(repo.dir)).waitFor();
  }).finally(web.stop);
}, 600_000);
