// A takeover with the real agent programs' own interfaces, in a terminal.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { say, shell } from '../agents/model.js';
import { PROGRAMS } from '../agents/programs.js';
import { useWorldWithPrograms } from '../agents/world.js';
import { check } from '../world/index.js';
import { gafferInTerminal } from '../world/terminal.js';

const { world, models } = useWorldWithPrograms();

// As for someone who has used Claude Code before. Its first start would look for the provider.
beforeAll(() => {
  const settings = { hasCompletedOnboarding: true, customApiKeyResponses: { approved: ['dummy'] } };
  return writeFile(join(world.env.HOME, '.claude.json'), JSON.stringify(settings));
});

/** What a person presses to answer each of a program's questions, in the order in which it asks. */
const PEOPLE = {
  claude: { trust: [/Yes, I trust this folder/, '\x1b[B\r'], allow: [/Do you want to proceed/, '\r'] },
  codex: { trust: [/Trust and continue/, '\r'] },
};

test.concurrent.each(Object.entries(PEOPLE))(
  "%s opens on the coder's conversation, and what it does there is checked",
  async (name, { trust, allow }) => {
    const model = models[name];
    model.script(shell('echo one > a.txt'), say('I began it.'));
    const config = { agent: PROGRAMS[name], checks: [check('grep two a.txt')], rounds: 1 };
    const repo = await world.repo({ config });
    expect((await repo.run()).outcome.reason).toBe('checks_failed');

    model.script(shell('echo two >> a.txt'), say('I finished it.'));
    const terminal = gafferInTerminal(repo, ['takeover', 'T-1']);
    const answer = ([question, keys]) => terminal.shows(question).then(() => terminal.type(keys));
    const enter = (text) => {
      terminal.type(`\x1b[200~${text}\x1b[201~`);
      return answer([new RegExp(`[❯›]\\s${text}`), '\r']);
    };
    await answer(trust);
    await terminal.shows(/I began it/);
    await enter('Add the second line');
    if (allow) await answer(allow);
    await terminal.shows(/I finished it/);
    await enter('/exit');

    expect((await terminal.exited).exitCode).toBe(0);
    expect(model.requests[0].text).toMatch(/I began it.*Add the second line/s);
    const run = await repo.json('show', 'T-1');
    expect(run.outcome.reason).toBe('verified');
    expect(await repo.git('show', `${run.branch}:a.txt`)).toBe('one\ntwo');
  },
);
