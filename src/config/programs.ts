import which from 'which';
import { AGENTS } from '../agents/catalogue.js';
import type { AgentKind } from '../domain/config.js';
import { GafferError } from '../domain/errors.js';

/** The agents that have a program of their own, in the order in which they are picked. */
const PICKABLE = ['claude', 'codex', 'opencode', 'pi'] as const;

/** `which` would take an empty PATH to mean this process's own. */
export const findProgram = (program: string, { PATH }: Record<string, string>): string | undefined =>
  (PATH && which.sync(program, { path: PATH, nothrow: true })) || undefined;

export const agentsOnPath = (env: Record<string, string>): AgentKind[] =>
  PICKABLE.filter((kind) => findProgram(AGENTS[kind].program ?? kind, env));

export function noAgentFound(): GafferError {
  const ways = PICKABLE.map((kind) => `  ${kind}: ${AGENTS[kind].install}`);
  const other = 'Or name any program under [agent] in gaffer.toml, with kind = "command".';
  return new GafferError('missing_program', ['No coding agent is on PATH. Install one:', ...ways, other].join('\n'));
}
