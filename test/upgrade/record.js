// Records what this version leaves behind, for later versions to replay and open:
//   npm run record
// It replaces this version's folder under recorded/. Once a version is released, its folder is never recorded again.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { glob } from 'tinyglobby';
import { packageFile } from '../../dist/files/package.js';
import { thisBuild } from '../../dist/service/build.js';
import { World } from '../world/world.js';
import { anonymous } from './anonymous.js';
import { COURSES } from './courses.js';

const files = new Map();
const world = await new World().open({ env: { GAFFER_HOST: 'build-1' } });
try {
  const scrub = anonymous(world);
  const temporal = await world.temporal();
  const stored = { runs: {}, boards: {} };

  const recorder = {
    world,
    temporal,
    /** Records a workflow's history as it is now. */
    async open(name, workflowId) {
      const { events } = JSON.parse(historyToJSON(await temporal.workflow.getHandle(workflowId).fetchHistory()));
      const lines = events.map((event) => scrub.event(event)).join(',\n');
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
    console.error(`Recording: ${name}`);
    await course(recorder);
  }

  const folders = Object.entries(stored).flatMap(([kind, views]) => Object.keys(views).map((id) => `${kind}/${id}/**`));
  for (const path of await glob(folders, { cwd: world.home })) {
    // A prompt is long, and nothing reads it back.
    if (!/prompt/.test(path)) files.set(`home/${path}`, scrub.text(await readFile(join(world.home, path), 'utf8')));
  }
  files.set('views.json', `${scrub.text(JSON.stringify(stored, null, 2))}\n`);
} finally {
  await world.close();
}

const target = packageFile(`test/upgrade/recorded/${thisBuild().version}`);
await rm(target, { recursive: true, force: true });
for (const [path, text] of files) {
  await mkdir(dirname(join(target, path)), { recursive: true });
  await writeFile(join(target, path), text);
}
console.error(`Recorded ${files.size} files in ${target}.`);
