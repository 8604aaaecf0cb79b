// The real agent programs, inside the sandbox. They reach their models as they would a provider: through its proxy.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { deferred } from '../../src/domain/deferred.js';
import { answer, held, say, shell } from '../agents/model.js';
import { PROGRAMS } from '../agents/programs.js';
import { useWorldWithPrograms } from '../agents/world.js';
import { check, eventsOf, eventually } from '../world/index.js';
import { writeFiles } from './scene.js';

const { world, models } = useWorldWithPrograms({ remote: true });

/** By their text, since a program makes folders of its own as soon as Gaffer asks for its version. */
const filesOfUserWith = async (text) => (await world.exec('grep', ['-rlF', text, world.env.HOME])).stdout;

test.concurrent.each(['claude', 'codex', 'pi', 'opencode', 'gemini'])(
  "%s is steered, resumes, reviews and ships, and leaves no conversation in the user's home",
  async (name) => {
    const [agent, model] = [PROGRAMS[name], models[name]];
    const key = join(world.env.HOME, '.ssh', 'key');
    await writeFiles(world.env.HOME, { '.ssh/key': 'SECRET' });
    const steered = deferred();
    let hasMended = false;
    // An ACP agent is interrupted for a steer, so the number of requests differs.
    const carryOn = (request) => {
      if (request.text.includes('You are reviewing')) return answer({ findings: [] })(request);
      if (!request.text.includes('found helo') || hasMended) return say('Done.')(request);
      hasMended = true;
      return shell('echo hello > a.txt')(request);
    };
    model.script(shell(`cat ${key}; echo helo > a.txt`), held(steered.promise, say('Written.')), carryOn);
    const repo = await world.repo({
      config: {
        sandbox: { network: [] },
        agent,
        checks: [check('test ! -e a.txt || grep -q hello a.txt || { echo "found $(cat a.txt)"; false; }')],
        reviewers: [agent],
      },
    });

    const handle = await repo.start({ task: { id: name, prompt: 'Write a.txt.' } });
    await eventually(async () => model.requests.length === 2 || (await handle.status()).outcome, { withinMs: 280_000 });
    expect((await handle.status()).outcome).toBeNull();
    await handle.steer('Mind the spelling.');
    if (agent.kind === 'acp') await model.asked(3);
    steered.resolve();
    const run = await handle.result();

    expect(run).toMatchObject({ outcome: { status: 'shipped', reason: 'checked' }, round: 2, sandboxed: true });
    expect(await repo.filesAt(run.branch)).toEqual(['README.md', 'a.txt', 'gaffer.toml']);
    const texts = model.requests.map(({ text }) => text);
    expect(texts.find((text) => text.includes('found helo'))).toMatch(/Write a\.txt.*Mind the spelling.*found helo/s);
    expect((await eventsOf(world, run, 'agent.started')).at(-2)).toMatchObject({ role: 'coder', resumed: true });
    expect(texts.join()).not.toContain('SECRET');
    expect(run.warnings).toContainEqual({ kind: 'sandbox_denied', message: expect.stringContaining('~/.ssh/key') });
    expect([await filesOfUserWith('SECRET'), await filesOfUserWith(run.id)]).toEqual([
      expect.stringContaining(key),
      '',
    ]);
  },
  400_000,
);

test("a retry goes on with Claude Code's conversation", async () => {
  models.claude.script(shell('touch a.txt'), say('The first word.'), shell('touch b.txt'), say('Done.'));
  const repo = await world.repo({
    config: { sandbox: { network: [] }, agent: PROGRAMS.claude },
  });
  const first = await repo.start();
  await first.result();

  expect((await (await first.retry({ text: 'Add b.txt.' })).result()).outcome.status).toBe('shipped');
  expect(models.claude.requests[2].text).toMatch(/The first word.*Add b\.txt/s);
});

test('with no gaffer.toml and no settings, a task is coded, reviewed and verified in the sandbox', async () => {
  const sum = [
    "const { test } = require('node:test');",
    "const assert = require('node:assert');",
    "test('adds', () => {\n  assert.equal(require('./sum')(1, 2), 3);\n});",
  ].join('\n');
  models.claude.script(shell("echo 'module.exports = (a, b) => a + b;' > sum.js"), say('Done.'));
  models.codex.script(answer({ findings: [] }));
  // Gaffer names no model here, and the script does not stand in for Codex's default one.
  const codex = join(world.env.HOME, '.codex/config.toml');
  writeFileSync(codex, `model = "scripted"\n${readFileSync(codex, 'utf8')}`);
  const repo = await world.repo({
    files: {
      'package.json': '{"scripts": {"test": "node --test"}}',
      'sum.js': 'module.exports = () => 0;',
      'sum.test.js': sum,
    },
  });
  const env = { XDG_CONFIG_HOME: world.path('no-settings'), PATH: `${world.env.PATH}:${dirname(process.execPath)}` };

  expect(await world.json(['run', 'Mend the sum.'], { cwd: repo.dir, env })).toMatchObject({
    outcome: { status: 'shipped', reason: 'verified' },
    proof: { missing: [] },
    sandboxed: true,
    checks: [{ result: 'passed', baseline: 'failed' }],
  });
  expect(models.codex.requests[0].text).toContain('You are reviewing');
}, 400_000);
