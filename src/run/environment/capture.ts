import { MARKERS } from '../../process/markers.js';

/** Variables that describe where Gaffer was started from, and would mislead a process in a worktree. */
const LEFT_OUT = [
  /^TEMPORAL_/,
  // An enclosing agent. Its users' settings and keys share these prefixes, and stay.
  /^(CLAUDECODE|CLAUDE_(PID|PROJECT_DIR|ENV_FILE|AGENT_SDK_VERSION))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|SESSION_ID|CHILD_SESSION)$/,
  /^CODEX_(SANDBOX|SANDBOX_NETWORK_DISABLED|THREAD_ID|CI|INTERNAL_ORIGINATOR_OVERRIDE)$/,
  /^(AI_AGENT|OPENCODE|OPENCODE_PID|PI_CODING_AGENT|GEMINI_CLI|CURSOR_AGENT)$/,
  // An enclosing launch of Gaffer's own.
  /^GAFFER_(RUN_ID|TASK_ID|ROLE|MODEL|ROUND|DEADLINE|SLOT|INBOX|PROMPT_FILE|QUESTION_FILE|PYTHON_(CHECKOUT|WORKTREE))$/,
  MARKERS,
  // A git hook or alias: these would point every git command at the user's checkout.
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|CONFIG)$/,
  /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH)$/,
  // An enclosing test runner or Node parent. Under NODE_TEST_CONTEXT, `node --test` runs nothing and passes.
  /^(NODE_(TEST_CONTEXT|CHANNEL_FD|CHANNEL_SERIALIZATION_MODE|UNIQUE_ID)|JEST_WORKER_ID|PYTEST_CURRENT_TEST)$/,
  // An enclosing make or shell.
  /^(MAKEFLAGS|MAKELEVEL|MFLAGS|PWD|OLDPWD|_)$/,
];

/** The submitter's environment, as a run's processes are to see it. */
export function captureEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter(
      (entry): entry is [string, string] => entry[1] !== undefined && !LEFT_OUT.some((name) => name.test(entry[0])),
    ),
  );
}
