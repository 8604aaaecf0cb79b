// A retry has a new worktree, and each agent program has its own idea of which folder a conversation belongs to.
import { expect, test } from '@jest/globals';
import { say, shell } from '../agents/model.js';
import { PROGRAMS } from '../agents/programs.js';
import { useWorldWithPrograms } from '../agents/world.js';
import { eventsOf } from '../world/index.js';

const { world, models } = useWorldWithPrograms();

test.each(['claude', 'codex'])(
  '%s hears the answer in the conversation in which it asked, and works in the new worktree',
  async (name) => {
    const model = models[name];
    model.script(
      shell('echo one > a.txt; echo "Which zone?" > "$GAFFER_QUESTION_FILE"'),
      say('I have asked about the zone.'),
      shell('echo two >> a.txt'),
      say('Done.'),
    );
    const repo = await world.repo({ config: { agent: PROGRAMS[name] } });
    const asking = await repo.start();
    expect((await asking.result()).outcome.reason).toBe('needs_input');

    const run = await (await asking.retry({ text: 'UTC.' })).result();

    expect(run.outcome.status).toBe('shipped');
    expect(await eventsOf(world, run, 'agent.started')).toMatchObject([{ resumed: true }]);
    expect(model.requests[2].text).toMatch(new RegExp(`I have asked about the zone.*coder-${run.id}.*UTC\\.`, 's'));
    expect(await repo.git('show', `${run.branch}:a.txt`)).toBe('one\ntwo');
    expect(run.usage).toEqual({ ...(await asking.status()).usage, costUsd: run.usage.costUsd });
  },
);
