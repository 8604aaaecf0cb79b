import * as z from 'zod';
import { RUN_BUDGET } from '../domain/budget.js';
import { AGENT_KINDS, type AgentKind, DELIVERY_MODES, FORGE_KINDS, PROOF_MODES } from '../domain/config.js';
import { FIRST_RIVAL, MOST_RIVALS } from '../domain/rivals/rivals.js';
import {
  anyText,
  budget,
  duration,
  hostTimeout,
  listOf,
  name,
  oneOf,
  pathInRepository,
  positiveDuration,
  table,
  text,
  wholeNumber,
} from './fields.js';
import { checkName, withNames } from './naming.js';
import { sandbox } from './sandbox-schema.js';
import { quoted } from './validate.js';

export const needsCommand = (kind: AgentKind): boolean => kind === 'acp' || kind === 'command';

const flag = z.boolean('must be true or false.');

const agentKeys = {
  kind: oneOf(AGENT_KINDS).describe('Which agent.'),
  model: text.optional().describe("The model, in the agent's own spelling."),
  args: listOf(anyText, /\s/).describe("More arguments for the agent's program."),
  command: text.optional().describe('A bash command for acp and command. For the others, the program.'),
};

const hasCommand = z.refine<{ kind?: AgentKind; command?: string }>(
  ({ kind, command }) => kind === undefined || !needsCommand(kind) || command !== undefined,
  { path: ['command'], error: 'is missing. The kinds "acp" and "command" need the command that starts the agent.' },
);

const hasUniqueNames = z.superRefine<{ name?: string }[]>((items, context) => {
  const seen = new Set<string>();
  for (const [index, { name }] of items.entries()) {
    if (name === undefined) continue;
    const message = `repeats ${quoted(name)}. Give each a name of its own.`;
    if (seen.has(name.toLowerCase())) context.addIssue({ code: 'custom', path: [index, 'name'], message });
    seen.add(name.toLowerCase());
  }
});

/** Lets plain text stand for a table with that one key. */
const orJust = <Table extends z.ZodType>(key: string, schema: Table) =>
  z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), schema);

const agent = orJust('kind', table(agentKeys).check(hasCommand));
const coder = orJust('kind', table({ ...agentKeys, kind: agentKeys.kind.optional() }).check(hasCommand));
const reviewer = orJust('kind', table({ name: name.optional(), ...agentKeys }).check(hasCommand));
const rivalName = name.refine((it) => it.toLowerCase() !== FIRST_RIVAL, "is [agent]'s own. Choose another.");
const rival = orJust('kind', table({ name: rivalName.optional(), ...agentKeys }).check(hasCommand));
const supervisor = orJust(
  'kind',
  table({ ...agentKeys, every: positiveDuration.prefault('5m').describe('The time between assessments.') }).check(
    hasCommand,
  ),
);

const check = orJust(
  'command',
  table({
    name: name.refine((value) => value !== 'done_when', "is taken by the task's own check. Choose another.").optional(),
    command: text.describe('Runs under bash. Exit 0 passes.'),
    severity: oneOf(['blocking', 'advisory']).default('blocking').describe('An advisory check is never a gate.'),
    timeout: positiveDuration.prefault('30m'),
    retries: wholeNumber(0).default(0).describe('Reruns of a failure, for a flaky suite.'),
    report: pathInRepository.optional().describe('JUnit XML or TAP: a path or a glob.'),
    known_failures: listOf(text, null)
      .unwrap()
      .optional()
      .describe('Tests that may stay red, as long as they are red on the base. * stands for any text.'),
  }),
);

/** gaffer.toml. Parsing fills in every default but the coder, which depends on the machine. */
export const ConfigFile = table({
  setup: text.optional().describe('Runs in each worktree that codes or checks.'),
  setup_inputs: listOf(pathInRepository)
    .unwrap()
    .optional()
    .describe('Globs for the only files that the set-up depends on. Its result is used again while they are the same.'),
  cache: listOf(pathInRepository).describe("Ignored paths that a run's check worktree keeps from commit to commit."),
  plan: pathInRepository.optional().describe('A file of background that every role is given with the task.'),
  copy: listOf(pathInRepository).describe(
    'Ignored files to copy into the worktrees: paths or globs. They are never committed.',
  ),
  protect: listOf(pathInRepository).describe('Globs that the change may not touch. gaffer.toml always counts.'),
  tests: listOf(pathInRepository)
    .unwrap()
    .optional()
    .describe('Globs for the files that are tests. The default covers the usual conventions.'),
  squash: flag.default(true).describe('Land each task on the target as one commit.'),
  proof: oneOf(PROOF_MODES).default('strict').describe("What becomes of a change that the base's tests do not pass."),
  mutants: wholeNumber(0).optional().describe('The most faults to put into changed lines, one at a time. Default: 9.'),
  sandbox,
  timeout: positiveDuration.prefault('2h').describe('For the whole run.'),
  host_timeout: hostTimeout
    .prefault('10m')
    .describe("For a URL: the silence after which another host resumes a run's work."),
  stall: positiveDuration.prefault('15m').describe('A coder that is idle for this long is ended and resumed.'),
  grace: duration.prefault('5s').describe('From asking a process to end to killing it.'),
  rounds: wholeNumber(1).default(3).describe('How many attempts the coder gets.'),
  max_new_files: wholeNumber(1).optional().describe('The most files that one round may add. Default: 10000.'),
  max_new_mb: wholeNumber(1).optional().describe('The most MiB that one round may add. Default: 100.'),
  check_jobs: wholeNumber(1).default(1).describe('Checks at once, per repository and host.'),
  budget_usd: budget.default(RUN_BUDGET).describe('A run that costs more is stopped.'),
  deliver: oneOf(DELIVERY_MODES).default('branch').describe('Where work that ships goes.'),
  forge: oneOf(FORGE_KINDS).optional().describe('What origin is, where its host does not tell. Forgejo is gitea.'),
  pull_request: table({
    ignore_checks: listOf(name, null).describe('Checks or workflows in CI that do not count. * stands for any text.'),
    listen_to: listOf(name).describe('Logins whose comments reach the coder, beside people with write access.'),
    wait_for_review: duration.optional().describe('How long after each push a green pull request waits for comments.'),
  })
    .optional()
    .describe('How a pull request is watched.'),
  on_outcome: text.optional().describe("A command that gets the run's JSON on stdin, once."),
  notify: z
    .union([text, z.boolean()], 'must be a command, or true for the desktop.')
    .optional()
    .describe("A command that is told of each thing that needs you, and of a board's end. true: the desktop."),
  agent: coder.optional().describe('The coder.'),
  fallbacks: listOf(agent).describe("Tried in order while the coder's provider is rate-limited."),
  rivals: listOf(rival)
    .unwrap()
    .check(hasUniqueNames)
    .refine((rivals) => rivals.length < MOST_RIVALS, `can be ${MOST_RIVALS - 1} at most, beside [agent].`)
    .transform((rivals) => withNames(rivals, ({ kind }) => kind))
    .optional()
    .describe('Coders that take each task beside [agent]. Only the best work is delivered.'),
  checks: listOf(check, null)
    .check(hasUniqueNames)
    .transform((checks) => withNames(checks, ({ command }) => checkName(command)))
    .describe("Commands that Gaffer runs on each of the coder's commits."),
  reviewers: listOf(reviewer)
    .check(hasUniqueNames)
    .transform((reviewers) => withNames(reviewers, ({ kind }) => kind))
    .describe('Agents that review the change, side by side. Left out, one is picked.'),
  examiner: agent.optional().describe('Writes acceptance tests from the task alone, which the coder never sees.'),
  synthesizer: agent.optional().describe("Consolidates the reviewers' findings."),
  planner: agent.optional().describe('Turns a goal into tasks, for gaffer plan. The default is the coder.'),
  supervisor: supervisor.optional().describe('Watches the coder, and may steer or stop it.'),
  governance: table({ policy: text, command: text.optional() })
    .optional()
    .describe("Makes a governance task for each of the coder's commits, and pipes it to the command."),
  instructions: table({
    planner: anyText,
    coder: anyText,
    examiner: anyText,
    reviewer: anyText,
    synthesizer: anyText,
    supervisor: anyText,
  })
    .partial()
    .default(() => ({}))
    .describe("Text added to each role's prompt."),
});
export type ConfigFile = z.infer<typeof ConfigFile>;

/** The flags that beat the file. */
export const Flags = z.object({
  agent: agentKeys.kind.optional(),
  model: name.optional(),
  budget: budget.optional(),
  check: ConfigFile.shape.checks,
  timeout: positiveDuration.optional(),
  rounds: wholeNumber(1).optional(),
  deliver: oneOf(DELIVERY_MODES).optional(),
  sandbox: flag.nullish(),
  squash: flag.optional(),
  examine: flag.optional(),
  rivals: wholeNumber(1)
    .refine((count) => count <= MOST_RIVALS, `can be ${MOST_RIVALS} at most.`)
    .optional(),
});
