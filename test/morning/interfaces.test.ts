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

const [ENTER, BACKSPACE] = ['\r', '\x7f'];

/** Skips Claude Code's question about trust, whose choice falls back to "No" for a time that the screen does not show. */
const TRUSTED = { CLAUDE_CODE_SANDBOXED: '1' };

/** Waits until the program shows the conversation. */
const OPEN = {
  claude: (terminal) => terminal.shows(/I began it/),
  async codex(terminal) {
    await terminal.shows(/› 1\. Trust and continue/);
    await terminal.pressUntil(ENTER, /I began it/);
  },
};

test.concurrent.each(Object.keys(OPEN))(
  "%s opens on the coder's conversation, and what it does there is checked",
  async (name) => {
    const model = models[name];
    model.script(shell('echo one > a.txt'), say('I began it.'));
    const config = { agent: PROGRAMS[name], checks: [check('grep two a.txt')], rounds: 1 };
    const repo = await world.repo({ config });
    expect((await repo.run()).outcome.reason).toBe('checks_failed');

    model.script(shell('echo two >> a.txt'), say('I finished it.'));
    const terminal = gafferInTerminal(repo, ['takeover', 'T-1'], TRUSTED);
    const paste = (text) => {
      // A busy program reads two presses of Enter at once, and takes them for pasted line breaks.
      terminal.type(`${BACKSPACE.repeat(100)}\x1b[200~${text}\x1b[201~`);
      return terminal.shows(new RegExp(`[❯›]\\s${text}`));
    };
    await OPEN[name](terminal);
    await paste('Add the second line');
    // That also allows the command, where the program asks.
    await terminal.pressUntil(ENTER, /I finished it/);
    await paste('/exit');
    await terminal.pressUntil(ENTER, /checked/);

    expect((await terminal.exited).exitCode).toBe(0);
    expect(model.requests[0].text).toMatch(/I began it.*Add the second line/s);
    const run = await repo.json('show', 'T-1');
    expect(run.outcome.reason).toBe('checked');
    expect(await repo.git('show', `${run.branch}:a.txt`)).toBe('one\ntwo');
  },
);
