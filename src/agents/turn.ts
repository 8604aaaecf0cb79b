import { join } from 'node:path';
import type { Agent, Role } from '../domain/config.js';
import type { Session } from '../domain/turn.js';
import { packageFile } from '../files/package.js';
import { writeOnce } from '../files/records.js';
import { type LaunchPlan, launchFiles } from '../process/records.js';
import { underBash } from './command.js';

export { TurnReader, type TurnSoFar } from './reader.js';

/** One prompt to one agent, up to its answer. */
export interface Turn {
  agent: Agent;
  role: Role;
  cwd: string;
  promptFile: string;
  resume?: Session;
  /** The answer's JSON Schema, for agents with structured output of their own. */
  schema?: object;
  /** Folders outside `cwd` that a coder must be able to write. */
  writable: string[];
  /** Whether Gaffer's sandbox is around the agent, whose own cannot start in there. */
  sandboxed?: boolean;
  graceMs: number;
  /** The turn is cancelled once it has cost more than this. */
  budgetUsd?: number;
}

/** Readies the launch in `dir` for a turn, and says what its keeper is to run. */
export async function prepareTurn(
  dir: string,
  turn: Turn,
): Promise<Pick<LaunchPlan, 'argv' | 'stdin' | 'cancelThroughInbox'>> {
  if (turn.agent.kind === 'command') return { argv: underBash(turn.agent), stdin: turn.promptFile };
  const turnFile = join(dir, 'turn.json');
  await writeOnce(turnFile, turn);
  const argv = [process.execPath, packageFile('dist/bin/driver.js'), turnFile, launchFiles(dir).inbox];
  return { argv, cancelThroughInbox: true };
}
