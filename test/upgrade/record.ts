// Records what this version leaves behind, for later versions to replay and open:
//   npm run record
// It replaces this version's folder under recorded/. Once a version is released, its folder is never recorded again.
// Jest runs it, so that it can share the tests' scenes.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { test } from '@jest/globals';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { glob } from 'tinyglobby';
import { packageFile } from '../../dist/files/package.js';
import { thisBuild } from '../../dist/service/build.js';
import { useGitHubs } from '../run/delivery/scene.js';
import { useWorld } from '../world/index.js';
import { anonymous } from './anonymous.js';
import { COURSES } from './courses.js';

const world = useWorld({ env: { GAFFER_HOST: 'build-1' } });
const withGitHub = useGitHubs(world);

test('every course is recorded', async () => {
  const scrub = anonymous(world);
  const temporal = await world.temporal();
  const files = new Map();
  const stored = { runs: {}, boards: {} };

  const recorder = {
    world,
    temporal,
    withGitHub,
    /** Records a workflow's history as it is now. */
    async open(name, workflowId, runId) {
      const history = await temporal.workflow.getHandle(workflowId, runId).fetchHistory();
      const lines = JSON.parse(historyToJSON(history)).events.map(scrub.event).join(',\n');
      const id = JSON.stringify(scrub.text(workflowId));
      files.set(`histories/${name}.json`, `{"workflowId": ${id}, "events": [\n${lines}\n]}\n`);
    },
    async closed(name, workflowId) {
      await Promise.allSettled([temporal.workflow.getHandle(workflowId).result()]);
      await recorder.open(name, workflowId);
    },
    /** Records a folder of `runs` or `boards`, with what this version shows of it. */
    store(kind, view) {
      stored[kind][view.id] = view;
    },
  };
  for (const [name, course] of Object.entries(COURSES)) {
    process.stderr.write(`Recording: ${name}\n`);
    await course(recorder);
  }

  const folders = Object.entries(stored).flatMap(([kind, views]) => Object.keys(views).map((id) => `${kind}/${id}/**`));
  for (const path of await glob(folders, { cwd: world.home })) {
    // A prompt is long, and nothing reads it back.
    if (!/prompt/.test(path)) files.set(`home/${path}`, scrub.text(await readFile(join(world.home, path), 'utf8')));
  }
  files.set('views.json', `${scrub.text(JSON.stringify(stored, null, 2))}\n`);

  const target = packageFile(`test/upgrade/recorded/${thisBuild().version}`);
  await rm(target, { recursive: true, force: true });
  for (const [path, text] of files) {
    await mkdir(dirname(join(target, path)), { recursive: true });
    await writeFile(join(target, path), text);
  }
}, 900_000);
