// The real agent programs' own interfaces, in a terminal.
import { expect, test } from '@jest/globals';
import { say, shell } from '../agents/model.js';
import { PROGRAMS } from '../agents/programs.js';
import { useWorldWithPrograms } from '../agents/world.js';
import { check, isAlive } from '../world/index.js';
import { gafferInTerminal } from '../world/terminal.js';

const { world, models } = useWorldWithPrograms();

test.each(['claude', 'codex'])("%s opens on the coder's conversation, and works in the new worktree", async (name) => {
  const [model, gate] = [models[name], world.gate()];
  model.script(shell(`echo begun > a.txt; ${gate.wait}`));
  const repo = await world.repo({ config: { agent: PROGRAMS[name], checks: [check('test ! -e a.txt -o -e b.txt')] } });
  await repo.start();
  await gate.reached();
});
