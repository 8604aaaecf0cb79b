import { existsSync, readFileSync } from 'node:fs';
import { parseTask } from '../../dist/config/task-schema.js';
import { admit } from '../../dist/run/admission/admit.js';
import { readSource } from '../../dist/run/admission/source.js';
import { OpenRun } from '../../dist/run/open-run.js';
import { code } from '../../dist/run/phases/coding.js';
import { Home } from '../../dist/store/home.js';
import { RunFolder } from '../../dist/store/run-folder.js';
import { isAlive, script } from '../world/index.js';

const CODERS = { most: Infinity, onGone() {} };

/** An `on_outcome` command that keeps what it is told, and then does `more`. */
export function listener(world, more = '') {
  const file = world.path('announcements');
  const heard = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);
  return { command: `cat >> '${file}'; ${more}`, outcomes: () => heard().map((line) => JSON.parse(line).outcome) };
}

/** Shell lines that leave four processes behind, each awkward in its own way, and wait until all are there. */
export function escapes(world) {
  const arrivals = world.gate();
  const waits = (first = '') => `/bin/sh -c '${first} echo $$ >> ${arrivals.path}.pids; exec /bin/sleep 600'`;
  const lines = [
    `perl -MPOSIX -e 'setsid; exec @ARGV' ${waits()} &`,
    `(${waits()} &)`,
    `env -i ${waits()} &`,
    `${waits('trap "" TERM;')} &`,
    `until [ "$(cat ${arrivals.path}.pids | wc -l)" -ge 4 ]; do sleep 0.05; done`,
  ];
  return { script: lines.join('\n'), started: () => arrivals.reached(4), alive: () => arrivals.pids().map(isAlive) };
}

export const ALL_GONE = [false, false, false, false];

/**
 * A run that no workflow drives. The test calls its phases as the activities do, and so can stop between any two
 * steps. Its coder writes the file `work`, and waits at `gate`.
 */
export async function admitted(world, config = {}) {
  const [gate, hook] = [world.gate(), listener(world)];
  const agent = script(`echo $$ >> work; ${gate.wait}`);
  const repo = await world.repo({ config: { agent, grace: 0.2, on_outcome: hook.command, ...config } });
  const { source } = await readSource({ repo: repo.dir, env: world.env, mode: 'task', inputs: [] });
  const draft = {
    ...source,
    mode: 'task',
    builtOn: [],
    task: parseTask({ prompt: 'Do the task.' }),
    server: 'none',
    preflight: false,
  };
  const admitAgain = () => admit(new Home(world.env), draft, world.env);
  const { run: folder } = await admitAgain();
  /** The run as a new process would find it. */
  const open = (signal?) => new OpenRun(new RunFolder(folder.home, folder.id), signal);

  return {
    repo,
    gate,
    hook,
    folder,
    open,
    admitAgain,
    code: () => code(open(), 1, CODERS),
    /** Starts the coder, and loses its observer. Answers with the coder's pid and its launch's folder. */
    async orphanCoder() {
      const crash = new AbortController();
      const observing = code(open(crash.signal), 1, CODERS);
      const pid = await Promise.race([gate.reached(), observing]);
      crash.abort();
      await observing.catch(() => {});
      return { pid, dir: open().launchDir(folder.events.of('agent.started')[0].launch) };
    },
  };
}
