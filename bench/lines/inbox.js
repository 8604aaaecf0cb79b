import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { GAFFER } from '../../test/world/world.js';
import { backlog } from '../backlog.js';
import { EDIT, Project } from '../project.js';
import { cpuMs } from '../resources.js';
import { count, duration, limitRow } from '../rows.js';
import { interleaved } from '../timing.js';

const RUNS = 1200;

export async function inbox(world, { repeats = 5 }) {
  const project = await Project.create(world, { coder: EDIT });
  await project.gaffer();
  const [real] = await world.client.list();
  const waiting = await backlog(project.repo, real, RUNS);
  const { pid } = (await world.client.status()).worker;
  const used = () => cpuMs(process.pid) + cpuMs(pid);

  const { first } = await interleaved(repeats, {
    async first() {
      rmSync(join(world.home, 'landed.json'), { force: true });
      const before = used();
      const { stdout } = await world.exec(process.execPath, [GAFFER, 'inbox'], { reject: true });
      const ms = used() - before;
      assert.match(stdout, new RegExp(`^${waiting.length + 1} ready`, 'm'));
      return ms;
    },
  });
  const shown = (await world.client.inbox()).map(({ runId }) => runId);
  assert.deepEqual(shown.sort(), [...waiting, real.id].sort());
  const measure = `The first \`gaffer inbox\` over ${count(RUNS)} runs with branches: CPU time`;
  return [limitRow({ measure, value: first, under: 2000, format: duration })];
}
