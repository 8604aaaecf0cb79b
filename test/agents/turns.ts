// Runs turns under the real keeper, as the activities do.
import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { prepareTurn, TurnReader } from '../../src/agents/turn.js';
import { LIMITS } from '../../src/domain/limits.js';
import { appendLine, LineReader } from '../../src/files/lines.js';
import { until } from '../../src/files/watch.js';
import { awaitExit, endLaunch } from '../../src/process/custody.js';
import { launch, launchFiles, readExit } from '../../src/process/launch.js';

export class Turns {
  env = { PATH: process.env.PATH };
  root = '';
  #launches = [];

  async open() {
    this.root = await realpath(await mkdtemp(join(tmpdir(), 'gaffer-agents-')));
  }

  async close() {
    await Promise.all(this.#launches.map((dir) => endLaunch(dir, { until: Date.now() + 5000 })));
    await rm(this.root, { recursive: true, force: true });
  }

  async folder() {
    const folder = join(this.root, `é ${randomUUID()}`);
    await mkdir(folder);
    return folder;
  }

  async run(agent, options = {}) {
    return (await this.start(agent, options)).finish();
  }

  async start(agent, { prompt = 'Do the task.', env = {}, ...options } = {}) {
    const dir = await this.folder();
    const promptFile = join(dir, 'prompt.md');
    await writeFile(promptFile, prompt);
    const turn = {
      agent,
      role: 'coder',
      cwd: await this.folder(),
      promptFile,
      writable: [],
      graceMs: 30_000,
      ...options,
    };
    this.#launches.push(dir);
    await launch(dir, {
      ...(await prepareTurn(dir, turn)),
      cwd: turn.cwd,
      env: { ...this.env, ...env },
      deadline: Date.now() + 300_000,
      graceMs: turn.graceMs,
      outputLimit: LIMITS.outputBytes,
    });

    const files = launchFiles(dir);
    const reader = new TurnReader(agent, dir);
    const events = () => [...new LineReader(files.stdout).read()];
    return {
      cwd: turn.cwd,
      reader,
      steer: (text) => appendLine(files.inbox, { text }),
      cancel: () => endLaunch(dir, { until: Date.now() + 90_000 }),
      /** Waits for a condition, and fails if the turn ends first. */
      until: (holds) =>
        until(
          dir,
          () => {
            if (holds(reader.soFar())) return true;
            if (readExit(dir)) throw new Error(`The turn ended too soon: ${JSON.stringify(events())}`);
          },
          { everyMs: 50 },
        ),
      async finish() {
        const exit = await awaitExit(dir);
        return { ...reader.soFar(), end: reader.end(exit, turn.role), events: events(), exit, cwd: turn.cwd };
      },
    };
  }
}
