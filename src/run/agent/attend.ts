import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { prepareTurn, TurnReader } from '../../agents/turn.js';
import type { Agent, Role } from '../../domain/config.js';
import { usageOf } from '../../domain/fold.js';
import { ending } from '../../domain/outcome.js';
import type { Attempt } from '../../domain/recovery.js';
import type { Session } from '../../domain/turn.js';
import { replaceFile } from '../../files/records.js';
import { endLaunch } from '../../process/custody.js';
import { isClaimed, launchFiles } from '../../process/launch.js';
import { awaitLaunch, startLaunch, wasLost } from '../launches.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { assertWorkspaceExists } from '../workspace.js';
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
}

const LOOK_EVERY_MS = 1000;

/** Each role has a folder of its own for this, so that only the coder's question is ever read. */
export const questionFile = (run: OpenRun, role: Role): string =>
  join(run.folder.workDir, `${role}-mail`, 'question.md');

/** Starts an agent unless it was started, and observes it until it is gone. */
export async function attend(run: OpenRun, key: string, request: AttemptRequest): Promise<Omit<Attempt, 'agent'>> {
  const { role, name, round, agent } = request;
  const dir = run.launchDir(key);
  const who = { role, name, round, launch: key };
  if (!isClaimed(dir)) await start(run, key, request);

  const reader = new TurnReader(agent, dir);
  const stall = role === 'coder' ? new StallWatch(run, dir) : undefined;
  const exited = awaitLaunch(run, key);
  while (!(await settlesWithin(exited, Math.min(LOOK_EVERY_MS, run.config.stall / 4)))) {
    const { usage, openTools, finished } = reader.progress();
    if (usage.inputTokens + usage.outputTokens > 0) {
      run.record({ type: 'agent.usage', ...who, usage }, `${key}:${Object.values(usage)}`);
      assertWithinBudget(run);
    }
    if (!finished && (await stall?.isStalled(openTools))) {
      await run.once(`${key}.stalled`, () => true);
      await endLaunch(dir, { until: Date.now() + 2 * run.config.grace + 10_000 });
    }
  }

  const exit = await exited;
  const { usage, session, finished } = reader.progress();
  // A turn that finished before its keeper was lost has been paid for, and counts.
  const cutOff = wasLost(exit) && (!finished || finished.result === 'cancelled');
  const end: Attempt['end'] = cutOff
    ? { result: run.recall(`${key}.stalled`) ? 'stalled' : 'lost' }
    : reader.end(exit, role);
  run.record({ type: 'agent.finished', ...who, result: end.result, usage }, key);
  assertWithinBudget(run);
  return { at: exit.at, end, session };
}

async function start(run: OpenRun, key: string, request: AttemptRequest): Promise<void> {
  const { role, name, round, agent, cwd, resume, schema, timeoutMs } = request;
  const dir = run.launchDir(key);
  const promptFile = join(dir, 'prompt.md');
  const question = questionFile(run, role);
  const writable = role === 'coder' ? [dirname(question)] : [];
  await run.guarded(async () => {
    if (role === 'coder') assertWorkspaceExists(run);
    for (const path of [cwd, dirname(question)]) await mkdir(path, { recursive: true });
  });
  await replaceFile(promptFile, request.prompt());
  const turn = await prepareTurn(dir, {
    agent,
    role,
    cwd,
    promptFile,
    resume,
    schema,
    writable,
    graceMs: run.config.grace,
  });

  run.assertOpen();
  run.record({ type: 'agent.started', role, name, round, launch: key, kind: agent.kind, resumed: !!resume }, key);
  const env = {
    GAFFER_ROLE: role,
    GAFFER_PROMPT_FILE: promptFile,
    GAFFER_QUESTION_FILE: question,
    GAFFER_INBOX: launchFiles(dir).inbox,
  };
  await startLaunch(run, key, { ...turn, cwd, round, env, timeoutMs });
}

function assertWithinBudget(run: OpenRun): void {
  const { budget_usd: budget } = run.config;
  const { costUsd } = usageOf(run.events.all());
  if (budget === undefined || costUsd === null || costUsd <= budget) return;
  const dollars = (amount: number) => `$${Number(amount.toPrecision(3))}`;
  throw new RunEnded(ending('stopped', 'budget', `The run spent ${dollars(costUsd)}, over its budget of $${budget}.`));
}

async function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  const settled = () => true;
  return Promise.race([promise.then(settled, settled), sleep(ms, false, { ref: false })]);
}
