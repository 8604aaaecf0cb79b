import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Agent, AgentKind, Config, Overrides } from '../domain/config.js';
import { NO_GRANTS } from '../domain/sandbox.js';
import { flatten, kindOf, type Layer, readLayer, usersFile, type WrittenCoder } from './layers.js';
import { agentsOnPath, noAgentFound } from './programs.js';
import { checksOf, detectHabits } from './project.js';
import { ConfigFile, Flags, needsCommand } from './schema.js';
import { invalid, validate } from './validate.js';

export interface ConfigSource {
  /** The checkout's top folder. */
  root: string;
  /** A file to read instead of the checkout's gaffer.toml. */
  file?: string;
  overrides?: Overrides;
  env: Record<string, string>;
  /** False when no coder will run, so that none need be installed. */
  coder?: boolean;
}

export interface LoadedConfig {
  config: Config;
  /** The absolute path of the file that was read. */
  file: string | null;
  /** The user's own settings, if they have any. */
  usersFile?: string;
  /** What Gaffer chose by itself, in sentences for the user. */
  picked: string[];
}

const NO_CODER: Agent = { kind: 'command', command: 'false', args: [] };

export async function loadConfig(source: ConfigSource): Promise<LoadedConfig> {
  const { root, env, overrides = {} } = source;
  const flags = validate(Flags, { ...overrides, check: overrides.checks }, ([key]) => `--${String(key)}`);
  const usual = join(root, 'gaffer.toml');
  const file = source.file ?? (existsSync(usual) ? usual : undefined);
  const own = usersFile(env);
  const layers: Layer[] = [];
  for (const each of [own, file]) if (each !== undefined) layers.push(await readLayer(each));
  const written = flatten(layers);

  const coders = layers.flatMap(({ coder }) => coder ?? []);
  const named = flags.agent ?? coders.map(kindOf).findLast(Boolean);
  const coder = source.coder === false ? undefined : chooseCoder(named, coders, env);
  const otherKinds = new Set(coders.flatMap((it) => kindOf(it) ?? []).filter((kind) => coder && kind !== coder.kind));
  const otherCoders = [...otherKinds].map((kind) => chooseCoder(kind, coders, env));
  const hasChecks = 'checks' in written || flags.check.length > 0;
  const guessed = file === undefined ? guessAll(root, env, coder?.kind) : hasChecks ? {} : guessChecks(root, env);
  // The inputs that Gaffer knows are those of its own set-up, and not of the user's.
  const inputs = 'setup' in written || 'setup_inputs' in written ? undefined : guessed.setup_inputs;
  const settings = ConfigFile.parse({ ...guessed, setup_inputs: inputs, ...written });
  const config: Config = {
    ...settings,
    ...(inputs && { setupIsPicked: true }),
    agent: coder ? { ...coder, ...(flags.model && { model: flags.model }) } : NO_CODER,
    ...(otherCoders.length > 0 && { otherCoders }),
    budget_usd: flags.budget ?? settings.budget_usd,
    checks: flags.check.length > 0 ? flags.check : settings.checks,
    timeout: flags.timeout ?? settings.timeout,
    rounds: flags.rounds ?? settings.rounds,
    deliver: flags.deliver ?? settings.deliver,
    squash: flags.squash ?? settings.squash,
    sandbox: settings.sandbox ?? (flags.sandbox ? NO_GRANTS : undefined),
  };

  const isPicked = (key: keyof Guess) => guessed[key] !== undefined && !(key in written);
  const choices = {
    coder: coder && !named ? [`${coder.kind} as the coder`] : [],
    reviewer: isPicked('reviewers') ? [`${guessed.reviewers} as the reviewer`] : [],
    checks: [
      ...(isPicked('setup') ? [`\`${guessed.setup}\` as the set-up`] : []),
      ...(guessed.checks && !hasChecks
        ? guessed.checks.map(({ name, command }) => `\`${command}\` as the ${name === 'test' ? 'check' : 'type check'}`)
        : []),
    ],
  };
  const picked = file === undefined ? withoutFile(choices, config, written) : despiteFile(choices, file);
  return { config, file: file === undefined ? null : resolve(file), usersFile: own, picked };
}

export const lacksCommand = (asker: string, kind: AgentKind): Error =>
  invalid(asker, `"${kind}" needs a command. In gaffer.toml, give [agent] that "kind" and a "command".`);

function chooseCoder(named: AgentKind | undefined, written: WrittenCoder[], env: Record<string, string>): Agent {
  const kind = named ?? agentsOnPath(env)[0];
  if (!kind) throw noAgentFound();
  const coder: Agent = { kind, args: [] };
  // One agent's model and arguments mean nothing to another.
  for (const { kind: _, args, ...keys } of written.filter((it) => (kindOf(it) ?? kind) === kind)) {
    Object.assign(coder, keys, args.length > 0 && { args });
  }
  if (needsCommand(kind) && coder.command === undefined) {
    throw lacksCommand('--agent', kind);
  }
  return coder;
}

/** Keys of a gaffer.toml that Gaffer fills in by itself. */
interface Guess {
  setup?: string;
  setup_inputs?: string[];
  checks?: ReturnType<typeof checksOf>;
  reviewers?: AgentKind;
}

function guessAll(root: string, env: Record<string, string>, coder?: AgentKind): Guess {
  const habits = detectHabits(root, env);
  const { setup, inputs, test } = habits;
  const reviewers = agentsOnPath(env).find((kind) => kind !== coder) ?? coder;
  return {
    setup,
    setup_inputs: inputs,
    checks: test ? checksOf(habits) : undefined,
    // The user's own command is described as a coder, and may be unable to review.
    reviewers: reviewers && !needsCommand(reviewers) ? reviewers : undefined,
  };
}

/** The project's usual test, with the set-up that it needs. */
function guessChecks(root: string, env: Record<string, string>): Guess {
  const { setup, setup_inputs, checks } = guessAll(root, env);
  return checks ? { setup, setup_inputs, checks } : {};
}

type Choices = Record<'coder' | 'reviewer' | 'checks', string[]>;

const listed = (choices: string[]): string => new Intl.ListFormat('en-GB').format(choices);

const despiteFile = ({ coder, checks }: Choices, file: string): string[] => [
  ...coder.map((choice) => `${file} names no agent, so Gaffer picked ${choice}.`),
  ...(checks.length > 0
    ? [`${file} names no checks, so Gaffer picked ${listed(checks)}. For none, write checks = [].`]
    : []),
];

function withoutFile(choices: Choices, config: Config, written: object): string[] {
  const list = listed([...choices.coder, ...choices.reviewer, ...choices.checks]);
  const lacks = (key: 'checks' | 'reviewers') => config[key].length === 0 && !(key in written);
  return [
    ...(list ? [`There is no gaffer.toml, so Gaffer picked ${list}.`] : []),
    ...(lacks('checks') ? ['No test command was found: give one with --check.'] : []),
    ...(lacks('reviewers') ? ['No agent is on PATH, so nothing reviews the change.'] : []),
  ];
}
