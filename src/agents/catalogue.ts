import { resolve } from 'node:path';
import which from 'which';
import type { Agent, AgentKind } from '../domain/config.js';
import { GafferError } from '../domain/errors.js';

export interface AgentFacts {
  /** Its name on PATH. A kind that runs a command of the user's has none. */
  program?: string;
  /** The command that installs it. */
  install?: string;
  reportsCost: boolean;
}

export const AGENTS: Record<AgentKind, AgentFacts> = {
  claude: { program: 'claude', install: 'npm install -g @anthropic-ai/claude-code', reportsCost: true },
  codex: { program: 'codex', install: 'npm install -g @openai/codex', reportsCost: false },
  pi: { program: 'pi', install: 'npm install -g @earendil-works/pi-coding-agent', reportsCost: true },
  opencode: { program: 'opencode', install: 'npm install -g opencode-ai', reportsCost: true },
  acp: { reportsCost: false },
  command: { reportsCost: false },
};

/** Refuses an agent whose program is missing. A bash command is only known to work once it runs. */
export function assertInstalled(agent: Agent, env: NodeJS.ProcessEnv, cwd: string): void {
  const { program, install } = AGENTS[agent.kind];
  if (!program) return;
  const name = agent.command ?? program;
  const isPath = name.includes('/');
  if (which.sync(isPath ? resolve(cwd, name) : name, { path: env.PATH || cwd, nothrow: true })) return;
  throw new GafferError(
    'missing_program',
    `The ${agent.kind} agent needs "${name}", which is ${isPath ? 'not an executable file' : 'not on PATH'}. ` +
      `Install it (${install}), or set "command" in gaffer.toml to its path.`,
  );
}
