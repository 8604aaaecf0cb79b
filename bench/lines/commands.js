import assert from 'node:assert/strict';
import { GAFFER } from '../../test/world/world.js';
import { EDIT, Project } from '../project.js';
import { count, ratioRow } from '../rows.js';
import { storeCopies } from '../stored.js';
import { interleaved, timed } from '../timing.js';

export async function commands(world, { stored, repeats = 21 }) {
  await (await Project.create(world, { coder: EDIT })).gaffer();
  const [real] = await world.client.list();
  const oldest = storeCopies(real, stored - 1).at(-1) ?? real.id;

  const node = (args, expected) => async () => {
    const { ms, result } = await timed(() => world.exec(process.execPath, args, { reject: true }));
    assert.ok(result.stdout.includes(expected), result.stdout);
    return ms;
  };
  const { baseline, help, list, show } = await interleaved(repeats, {
    baseline: node(['-e', '0'], ''),
    help: node([GAFFER, '--help'], 'Usage'),
    list: node([GAFFER, 'list'], real.id),
    show: node([GAFFER, 'show', oldest], oldest),
  });
  const row = (measure, gaffer, atMost) => ratioRow({ measure, gaffer, against: '`node -e 0`', baseline, atMost });
  return [
    row('`gaffer --help`', help, 3),
    row(`\`gaffer list\` with ${count(stored)} stored runs`, list, 6),
    row(`\`gaffer show\` with ${count(stored)} stored runs`, show, 6),
  ];
}
