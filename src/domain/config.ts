import type { Budget } from './budget.js';
import type { Sandbox } from './sandbox.js';

export const AGENT_KINDS = ['claude', 'codex', 'pi', 'opencode', 'acp', 'command'] as const;
export type AgentKind = (typeof AGENT_KINDS)[number];

export const DELIVERY_MODES = ['branch', 'merge', 'pr'] as const;
export type DeliveryMode = (typeof DELIVERY_MODES)[number];

export const FORGE_KINDS = ['github', 'gitlab', 'gitea'] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

export const PROOF_MODES = ['strict', 'warn', 'off'] as const;
export type ProofMode = (typeof PROOF_MODES)[number];

export type Role = 'planner' | 'coder' | 'examiner' | 'reviewer' | 'synthesizer' | 'supervisor';

/** The other roles only read. */
export const writesFiles = (role: Role): boolean => role === 'coder' || role === 'examiner';

export interface Agent {
  kind: AgentKind;
  model?: string;
  args: string[];
  /** A bash command for `acp` and `command`. For the others, the program, when it is not on PATH. */
  command?: string;
}

export interface Check {
  name: string;
  command: string;
  severity: 'blocking' | 'advisory';
  timeout: number;
  retries: number;
  report?: string;
  known_failures?: string[];
}

/** gaffer.toml with its defaults filled in. Durations are milliseconds. */
export interface Config {
  setup?: string;
  /** Globs for the files that the set-up depends on. Left out: it is run in every worktree. */
  setup_inputs?: string[];
  /** Gaffer chose those inputs, and holds to them only while the project does not build itself as it installs. */
  setupIsPicked?: boolean;
  cache: string[];
  plan?: string;
  copy: string[];
  protect: string[];
  /** Globs for the files that are tests. Left out: the usual conventions. */
  tests?: string[];
  /** Left out, by version 0.2: `warn`. */
  proof?: ProofMode;
  mutants?: number;
  /** Left out: no sandbox. */
  sandbox?: Sandbox;
  timeout: number;
  /** Left out: the work of a URL's task never moves to another host. */
  host_timeout?: number;
  stall: number;
  grace: number;
  rounds: number;
  max_new_files?: number;
  max_new_mb?: number;
  check_jobs: number;
  /** Left out: no limit. */
  budget_usd?: number;
  deliver: DeliveryMode;
  /** Whether a task lands as one commit. */
  squash?: boolean;
  /** Left out: origin's host tells. */
  forge?: ForgeKind;
  pull_request?: { ignore_checks: string[]; listen_to: string[]; wait_for_review?: number };
  on_outcome?: string;
  /** A command that is told what needs a person, or true for the desktop. */
  notify?: string | boolean;
  agent: Agent;
  /** The coders of other kinds that the files describe, for a task that chooses its own. */
  otherCoders?: Agent[];
  fallbacks: Agent[];
  /** Coders that take the task beside `agent`. */
  rivals?: (Agent & { name: string })[];
  checks: Check[];
  /** No check was named or found, and nobody has said that there is to be none. */
  lacksChecks?: true;
  reviewers: (Agent & { name: string })[];
  examiner?: Agent;
  synthesizer?: Agent;
  planner?: Agent;
  supervisor?: Agent & { every: number };
  governance?: { policy: string; command?: string };
  /** The repository's own words, added to each role's prompt. */
  instructions: Partial<Record<Role, string>>;
}

/** What a flag or an API caller may set over the file. */
export interface Overrides {
  agent?: string;
  /** The coder's model, in the agent's own spelling. */
  model?: string;
  /** The most that one run may cost, in dollars, or "none". */
  budget?: Budget;
  checks?: string[];
  timeout?: string | number;
  rounds?: string | number;
  deliver?: string;
  /** Null turns it off unless a file has turned it on, which is all that a start through Temporal can do. */
  sandbox?: boolean | null;
  squash?: boolean;
  /** Whether an examiner writes tests: the configured one, or else one like the coder. */
  examine?: boolean;
  /** How many of the coder take the task side by side, in place of the configured rivals. */
  rivals?: string | number;
}

/** The overrides among other options. */
export function overridesIn(options: Overrides): Overrides {
  const { agent, model, budget, checks, timeout, rounds, deliver, sandbox, squash, examine, rivals } = options;
  return { agent, model, budget, checks, timeout, rounds, deliver, sandbox, squash, examine, rivals };
}

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value !== undefined);

/** `earlier`, with what `later` sets in its place. A model that was chosen for `coder` means nothing to another agent. */
export function overridden(earlier: Overrides, later: Overrides, coder = earlier.agent): Overrides {
  const given = Object.entries(overridesIn(later)).filter(([, value]) => isSet(value));
  const isAnother = coder !== undefined && (later.agent ?? coder) !== coder;
  return { ...overridesIn(earlier), ...(isAnother && { model: undefined }), ...Object.fromEntries(given) };
}
