import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Agent, AgentKind, Config, Overrides } from '../domain/config.js';
import { LIMITS } from '../domain/limits.js';
import { NO_GRANTS } from '../domain/sandbox.js';
import { agentsOnPath, noAgentFound } from './programs.js';
import { detectHabits } from './project.js';
import { ConfigFile, Flags, needsCommand } from './schema.js';
import { readText } from './text-file.js';
import { parseToml } from './toml.js';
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
  /** What Gaffer chose by itself, in sentences for the user. */
  picked: string[];
}

const NO_CODER: Agent = { kind: 'command', command: 'false', args: [] };

export async function loadConfig(source: ConfigSource): Promise<LoadedConfig> {
  const { root, env, overrides = {} } = source;
  const flags = validate(Flags, { ...overrides, check: overrides.checks }, ([key]) => `--${String(key)}`);
  const usual = join(root, 'gaffer.toml');
  const file = source.file ?? (existsSync(usual) ? usual : undefined);
  const written = file === undefined ? undefined : await readConfig(file);

  const coder = source.coder === false ? undefined : chooseCoder(written?.settings.agent, flags.agent, env);
  const habits = written?.omitsChecks && flags.check.length === 0 ? pickChecks(written.settings, root, env) : undefined;
  const settings = written ? { ...written.settings, ...habits } : guessConfig(root, env, coder?.kind);
  const config: Config = {
    ...settings,
    agent: coder ?? NO_CODER,
    checks: flags.check.length > 0 ? flags.check : settings.checks,
    timeout: flags.timeout ?? settings.timeout,
    rounds: flags.rounds ?? settings.rounds,
    deliver: flags.deliver ?? settings.deliver,
    squash: flags.squash ?? settings.squash,
    sandbox: settings.sandbox ?? (flags.sandbox ? NO_GRANTS : undefined),
  };

  const pickedCoder =
    coder && !(flags.agent ?? written?.settings.agent?.kind ?? written?.settings.agent?.command)
      ? [`${coder.kind} as the coder`]
      : [];
  const picked = written
    ? [
        ...pickedCoder.map((choice) => `${file} names no agent, so Gaffer picked ${choice}.`),
        ...(habits
          ? [
              `${file} names no checks, so Gaffer picked ${listed(describeChecks(habits))}. For none, write checks = [].`,
            ]
          : []),
      ]
    : describeGuess(config, pickedCoder, flags.check.length === 0);
  return { config, file: file === undefined ? null : resolve(file), picked };
}

async function readConfig(file: string): Promise<{ settings: ConfigFile; omitsChecks: boolean }> {
  const { value, locate } = parseToml(await readText(file, LIMITS.configBytes), file);
  return { settings: validate(ConfigFile, value, locate), omitsChecks: !Object.hasOwn(value as object, 'checks') };
}

type Checking = Pick<ConfigFile, 'setup' | 'checks'>;

/** The project's usual test, with its usual set-up unless the file has one. */
function pickChecks(written: ConfigFile, root: string, env: Record<string, string>): Checking | undefined {
  const { setup, checks } = guessConfig(root, env, undefined);
  if (checks.length === 0) return undefined;
  return written.setup ? { checks } : { setup, checks };
}

const describeChecks = ({ setup, checks }: Checking): string[] => [
  ...(setup ? [`\`${setup}\` as the set-up`] : []),
  ...checks.map(({ command }) => `\`${command}\` as the check`),
];

const listed = (choices: string[]): string => new Intl.ListFormat('en-GB').format(choices);

function chooseCoder(written: ConfigFile['agent'], flag: AgentKind | undefined, env: Record<string, string>): Agent {
  const writtenKind = written?.kind ?? (written?.command === undefined ? undefined : 'command');
  const kind = flag ?? writtenKind ?? agentsOnPath(env)[0];
  if (!kind) throw noAgentFound();
  // One agent's model and arguments mean nothing to another.
  const coder = { args: [], ...((writtenKind ?? kind) === kind ? written : undefined), kind };
  if (needsCommand(kind) && coder.command === undefined) {
    throw invalid('--agent', `"${kind}" needs a command. In gaffer.toml, give [agent] that "kind" and a "command".`);
  }
  return coder;
}

function guessConfig(root: string, env: Record<string, string>, coder: AgentKind | undefined): ConfigFile {
  const { setup, test } = detectHabits(root, env);
  const reviewer = agentsOnPath(env).find((kind) => kind !== coder) ?? coder;
  return ConfigFile.parse({ setup, checks: test && { name: 'test', command: test }, reviewers: reviewer });
}

function describeGuess({ setup, checks, reviewers }: Config, coder: string[], guessedChecks: boolean): string[] {
  const choices = [
    ...coder,
    ...reviewers.map(({ kind }) => `${kind} as the reviewer`),
    ...describeChecks({ setup, checks: guessedChecks ? checks : [] }),
  ];
  const list = listed(choices);
  return [
    ...(list ? [`There is no gaffer.toml, so Gaffer picked ${list}.`] : []),
    ...(checks.length === 0 ? ['No test command was found: give one with --check.'] : []),
    ...(reviewers.length === 0 ? ['No agent is on PATH, so nothing reviews the change.'] : []),
  ];
}
