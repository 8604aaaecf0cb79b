import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { prepareTurn, TurnReader } from '../../agents/turn.js';
import type { Agent, Role } from '../../domain/config.js';
import { isShortage } from '../../domain/errors.js';
import type { Attempt } from '../../domain/recovery.js';
import type { Session } from '../../domain/turn.js';
import { NO_USAGE } from '../../domain/usage.js';
import { replaceFile } from '../../files/records.js';
import { untilTick } from '../../files/watch.js';
import { endLaunch } from '../../process/custody.js';
import { isClaimed, launchFiles } from '../../process/launch.js';
import { awaitLaunch, startLaunch, wasLost } from '../launches.js';
import type { OpenRun } from '../open-run.js';
import { assertWorkspaceExists, questionFile } from '../workspace.js';
import { assertWithinBudget, budgetLeft, warnIfUnpriced } from './budget.js';
import { StallWatch } from './stall.js';

export interface AttemptRequest {
  role: Role;
  name: string;
  round: number;
  agent: Agent;
  cwd: string;
  prompt: () => string;
  resume?: Session;
  schema?: object;
  timeoutMs?: number;
  /** True once nobody needs the answer. The agent is then ended. */
  isMoot?: () => boolean;
}

const LOOK_EVERY_MS = 1000;
/** What ending an agent may take, besides its grace. */
const ENDING_MS = 10_000;

/** Starts an agent unless it was started, and observes it until it is gone. */
export async function runAttempt(run: OpenRun, key: string, request: AttemptRequest): Promise<Omit<Attempt, 'agent'>> {
  const { role, name, round, agent, resume, isMoot } = request;
  const { stall, grace } = run.config;
  const dir = run.launchDir(key);
  const who = { role, name, round, launch: key };
  if (!isClaimed(dir)) await start(run, key, request);

  const reader = new TurnReader(agent, dir);
  const watch = role === 'coder' ? stallWatch(run, dir) : undefined;
  const exited = awaitLaunch(run, key);
  const gone = exited.catch(() => true);
  while (!(await Promise.race([gone, sleep(untilTick(Math.min(LOOK_EVERY_MS, stall / 4)), false, { ref: false })]))) {
    const { usage, openTools, finished } = reader.soFar();
    if (usage !== NO_USAGE) {
      run.record({ type: 'agent.usage', ...who, usage }, `${key}:${Object.values(usage)}`);
      assertWithinBudget(run);
    }
    const isStalled = !finished && (await watch?.isStalled(openTools));
    if (isStalled) await run.once(`${key}.stalled`, () => true);
    if (isStalled || isMoot?.()) await endLaunch(dir, { until: Date.now() + 2 * grace + ENDING_MS });
  }

  const exit = await exited;
  const { usage, session, hasReplied, finished } = reader.soFar();
  // A turn that finished before its keeper was lost has been paid for, and counts.
  const cutOff = wasLost(exit) && (!finished || finished.result === 'cancelled') && !isMoot?.();
  let end: Attempt['end'] = cutOff
    ? { result: run.stored(`${key}.stalled`) ? 'stalled' : 'lost' }
    : reader.end(exit, role);
  // The program that a driver starts can meet the same shortage as the driver.
  if (end.result === 'failed' && !hasReplied && isShortage(end.message)) end = { result: 'lost' };
  const summary = role === 'coder' ? reader.lastWords() : undefined;
  run.record({ type: 'agent.finished', ...who, result: end.result, usage, summary }, key);
  warnIfUnpriced(run, agent, usage);
  assertWithinBudget(run);
  return {
    at: exit.at,
    end,
    // Until its first reply, a conversation may not even hold the task.
    session: resume || hasReplied ? session : undefined,
    late: end.result === 'completed' ? reader.unreadSteers() : [],
  };
}

const stallWatch = (run: OpenRun, launchDir: string): StallWatch => {
  const { dir, gitDir } = run.worktree('coder');
  const { stdout, stderr } = launchFiles(launchDir);
  return new StallWatch({ stallMs: run.config.stall, outputs: [stdout, stderr], folders: [dir, gitDir] });
};

async function start(run: OpenRun, key: string, request: AttemptRequest): Promise<void> {
  const { role, name, round, agent, cwd, resume, schema, timeoutMs } = request;
  const dir = run.launchDir(key);
  const promptFile = join(dir, 'prompt.md');
  const question = questionFile(run, role);
  const writable = role === 'coder' ? [dirname(question), run.worktree('coder').gitDir] : [];
  const missing = [cwd, dirname(question)].filter((path) => !existsSync(path));
  // Only then, or a coder would wait for the lock through a whole checkout of the baseline.
  if (missing.length > 0) {
    await run.guarded(async () => {
      if (role === 'coder') assertWorkspaceExists(run);
      for (const path of missing) await mkdir(path, { recursive: true });
    });
  }
  await replaceFile(promptFile, request.prompt());
  const turn = await prepareTurn(dir, {
    agent,
    role,
    cwd,
    promptFile,
    resume,
    schema,
    writable,
    sandboxed: run.config.sandbox !== undefined,
    graceMs: run.config.grace,
    budgetUsd: budgetLeft(run),
  });

  run.assertOpen();
  run.record({ type: 'agent.started', role, name, round, launch: key, kind: agent.kind, resumed: !!resume }, key);
  const env = {
    GAFFER_ROLE: role,
    ...(agent.model && { GAFFER_MODEL: agent.model }),
    GAFFER_PROMPT_FILE: promptFile,
    GAFFER_QUESTION_FILE: question,
    GAFFER_INBOX: launchFiles(dir).inbox,
  };
  await startLaunch(run, key, { ...turn, cwd, round, env, timeoutMs, occupant: { agent, writable } });
}
