// Each agent's own interface, for a person at a terminal. Its permissions are the person's own, and not a coder's.
import type { Agent, AgentKind } from '../domain/config.js';
import { AGENTS } from './catalogue.js';

interface Visit {
  /** The id of the conversation to open, which began in a worktree that is gone. */
  session?: string;
  cwd: string;
  /** Whether Gaffer's sandbox is around the agent, whose own cannot start in there. */
  sandboxed: boolean;
}

const ARGUMENTS: Partial<Record<AgentKind, (visit: Visit) => (string | false | undefined)[]>> = {
  claude: ({ session, cwd, sandboxed }) => [
    session && `--resume=${session}`,
    session &&
      `--append-system-prompt=A person has taken over. The work has moved to ${cwd}, and the old paths are gone.`,
    sandboxed && '--settings={"sandbox":{"enabled":false}}',
  ],
  codex: ({ session, cwd, sandboxed }) => [
    ...(session ? ['resume', session] : []),
    `--cd=${cwd}`,
    sandboxed && '--sandbox=danger-full-access',
  ],
  pi: ({ session }) => (session ? ['--fork', session] : []),
  opencode: ({ session }) => (session ? ['--session', session, '--fork'] : []),
};

export const hasInterface = ({ kind }: Agent): boolean => kind in ARGUMENTS;

export function interfaceOf({ kind, command, model, args }: Agent, visit: Visit): string[] {
  const words = [command ?? AGENTS[kind].program, ...(ARGUMENTS[kind]?.(visit) ?? [])];
  return [...words.filter((word): word is string => Boolean(word)), ...(model ? ['--model', model] : []), ...args];
}
