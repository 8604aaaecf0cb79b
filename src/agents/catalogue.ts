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
  /** Whether its adapter can go on with a conversation in another worktree than the one where that began. */
  resumesElsewhere?: boolean;
  /** Versions before this one lack something that the adapter cannot do without. */
  oldest?: string;
  /** The same for the roles that only read, where that is later. */
  oldestReadOnly?: string;
}

export const AGENTS: Record<AgentKind, AgentFacts> = {
  claude: {
    program: 'claude',
    install: 'npm install -g @anthropic-ai/claude-code',
    reportsCost: true,
    resumesElsewhere: true,
    oldest: '2.0.0',
    // --safe-mode
    oldestReadOnly: '2.1.169',
  },
  codex: {
    program: 'codex',
    install: 'npm install -g @openai/codex',
    reportsCost: false,
    resumesElsewhere: true,
    // turn/steer
    oldest: '0.99.0',
  },
  // agent_settled, without which no turn ends
  pi: { program: 'pi', install: 'npm install -g @earendil-works/pi-coding-agent', reportsCost: true, oldest: '0.80.4' },
  // The server's password
  opencode: { program: 'opencode', install: 'npm install -g opencode-ai', reportsCost: true, oldest: '1.1.15' },
  acp: { reportsCost: false },
  command: { reportsCost: false },
};

/** Answers with an agent's program, and refuses a missing one. A bash command is only known to work once it runs. */
export function assertInstalled(agent: Agent, env: NodeJS.ProcessEnv, cwd: string): string | undefined {
  const { program, install } = AGENTS[agent.kind];
  if (!program) return undefined;
  const name = agent.command ?? program;
  const isPath = name.includes('/');
  const found = which.sync(isPath ? resolve(cwd, name) : name, { path: env.PATH || cwd, nothrow: true });
  if (found) return found;
  throw new GafferError(
    'missing_program',
    `The ${agent.kind} agent needs "${name}", which is ${isPath ? 'not an executable file' : 'not on PATH'}. ` +
      `Install it (${install}), or set "command" in gaffer.toml to its path.`,
  );
}
