import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { type Budget, RUN_BUDGET, TOTAL_BUDGET } from '../domain/budget.js';
import { AGENT_KINDS, DELIVERY_MODES, type Overrides, overridesIn } from '../domain/config.js';

export interface JsonFlag {
  json?: boolean;
}

export interface DocumentFlags extends JsonFlag {
  /** Makes the JSON document of a run or a board. If it answers with nothing, nothing is printed. */
  document?: (work: object) => object | undefined;
}

export interface StartFlags extends DocumentFlags {
  detach?: boolean;
}

export interface RepoFlags {
  repo?: string;
  config?: string;
}

export type OverrideFlags = Omit<Overrides, 'checks'> & { check?: string[] };

export type WorkFlags = RepoFlags & OverrideFlags & StartFlags & { base?: string; preflight: boolean };

export const runArgument = (name = '<run>') => new Argument(name, 'a run id, a unique prefix of one, or a task id');

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function positiveInteger(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(value);
}

function amount(value: string): Budget {
  if (value === 'none') return value;
  const dollars = /^\$?\d*\.?\d+$/.test(value) ? Number(value.replace('$', '')) : 0;
  if (dollars <= 0) throw new InvalidArgumentError('Give a number of dollars above 0, such as 20 or 7.50, or none.');
  return dollars;
}

/** The flags that mean the same in every command that has them. */
const SHARED = {
  repo: () => new Option('--repo <dir|url>', 'the repository (default: the one around the current folder)'),
  config: () => new Option('--config <file>', "use this in place of the repository's gaffer.toml"),
  base: () => new Option('--base <ref>', 'the commit to start from (default: HEAD)'),
  preflight: () => new Option('--no-preflight', 'start a coder even if a task looks done'),
  agent: () => new Option('--agent <kind>', `the coder: ${AGENT_KINDS.join(', ')}`),
  model: () => new Option('--model <name>', "the coder's model, in the agent's own spelling"),
  budget: () =>
    new Option('--budget <usd>', `the most that one run may cost, or none (default: ${RUN_BUDGET})`).argParser(amount),
  check: () => new Option('--check <command>', 'a blocking check; repeat it for more').argParser(repeated),
  timeout: () => new Option('--timeout <duration>', 'time for the whole run, such as 90s or 1h30m'),
  rounds: () => new Option('--rounds <n>', 'how many attempts the coder gets'),
  deliver: () => new Option('--deliver <mode>', `where the work goes: ${DELIVERY_MODES.join(', ')}`),
  sandbox: () => new Option('--sandbox', 'confine the set-up, the checks and the agents (default)'),
  noSandbox: () => new Option('--no-sandbox', 'let them do all that you can'),
  squash: () => new Option('--squash', 'land each task as one commit (default)'),
  noSquash: () => new Option('--no-squash', "land each round's commits as they are"),
  examine: () => new Option('--examine', 'have an examiner write tests that the coder never sees'),
  noExamine: () => new Option('--no-examine', 'do without the configured examiner'),
  rivals: () => new Option('--rivals <n>', 'have n coders take the task, and deliver the best work'),
  totalBudget: () =>
    new Option('--total-budget <usd>', `the most that a board may cost, or none (default: ${TOTAL_BUDGET})`).argParser(
      amount,
    ),
  only: () => new Option('--only', "start none of the board's tasks that wait for this one"),
  detach: () => new Option('-d, --detach', 'print the id and leave it running'),
  follow: () => new Option('-f, --follow', 'keep going until the run has ended'),
  json: () => new Option('--json', 'print one JSON document on stdout'),
};

export const OVERRIDES = [
  'agent',
  'model',
  'budget',
  'check',
  'timeout',
  'rounds',
  'deliver',
  'sandbox',
  'noSandbox',
  'squash',
  'noSquash',
  'examine',
  'noExamine',
  'rivals',
] as const;

export const withOptions = (command: Command, ...names: (keyof typeof SHARED)[]): Command =>
  names.reduce((result, name) => result.addOption(SHARED[name]()), command);

export const overridesOf = (flags: OverrideFlags): Overrides => overridesIn({ ...flags, checks: flags.check });

/** How a run or a board is followed. `hint` says what Ctrl-C does. */
export type View = DocumentFlags & { hint: string; signal?: AbortSignal };
