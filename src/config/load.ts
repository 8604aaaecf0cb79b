import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { limitOf } from '../domain/budget.js';
import type { Agent, AgentKind, Config, Overrides } from '../domain/config.js';
import { copiesOf } from '../domain/rivals/rivals.js';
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
  /** Whether the repository's file says anything of the sandbox, and so would beat the user's settings. */
  setsSandbox: boolean;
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
  const habits: Guess = file !== undefined && hasChecks ? {} : guessHabits(root, env);
  // A file that names no set-up gets one only along with the check that needs it.
  const guessed = file === undefined || habits.checks ? habits : {};
  const reviewer = 'reviewers' in written ? undefined : pickReviewer(coder?.kind, coders, env);
  // The inputs that Gaffer knows are those of its own set-up, and not of the user's.
  const inputs = 'setup' in written || 'setup_inputs' in written ? undefined : guessed.setup_inputs;
  const settings = ConfigFile.parse({ ...guessed, setup_inputs: inputs, ...written });
  const agent = coder ? { ...coder, ...(flags.model && { model: flags.model }) } : NO_CODER;
  const config: Config = {
    ...settings,
    ...(inputs && { setupIsPicked: true }),
    agent,
    ...(flags.rivals && { rivals: copiesOf(agent, flags.rivals) }),
    ...(flags.examine !== undefined && { examiner: flags.examine ? (settings.examiner ?? agent) : undefined }),
    ...(otherCoders.length > 0 && { otherCoders }),
    budget_usd: limitOf(flags.budget ?? settings.budget_usd),
    ...(reviewer && { reviewers: [{ ...reviewer, name: reviewer.kind }] }),
    ...(!hasChecks && !guessed.checks && { lacksChecks: true }),
    checks: flags.check.length > 0 ? flags.check : settings.checks,
    timeout: flags.timeout ?? settings.timeout,
    host_timeout: settings.host_timeout === 'none' ? undefined : settings.host_timeout,
    rounds: flags.rounds ?? settings.rounds,
    deliver: flags.deliver ?? settings.deliver,
    squash: flags.squash ?? settings.squash,
    sandbox: isSandboxed(flags.sandbox, written.sandbox) ? (settings.sandbox ?? NO_GRANTS) : undefined,
  };

  const choices = [
    coder && !named && `${coder.kind} as the coder`,
    reviewer && `${reviewer.kind} as the reviewer`,
    guessed.setup && !('setup' in written) && `\`${guessed.setup}\` as the set-up`,
    ...(hasChecks ? [] : (guessed.checks ?? [])).map(
      ({ name, command }) => `\`${command}\` as the ${name === 'test' ? 'check' : 'type check'}`,
    ),
  ].filter((choice) => typeof choice === 'string');
  const why = file === undefined ? 'There is no gaffer.toml, so' : `For what ${file} leaves out,`;
  const picked = [
    ...(choices.length > 0 ? [`${why} Gaffer picked ${new Intl.ListFormat('en-GB').format(choices)}.`] : []),
    ...(reviewer || 'reviewers' in written ? [] : ['No agent is on PATH, so nothing reviews the change.']),
  ];
  const setsSandbox = layers.some((layer) => layer.file === file && 'sandbox' in layer.keys);
  return { config, file: file === undefined ? null : resolve(file), usersFile: own, setsSandbox, picked };
}

const isSandboxed = (flag: boolean | null | undefined, written: unknown): boolean =>
  flag ?? (written === undefined ? flag !== null : written !== false);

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

/** Another kind than the coder's where there is one. The user's own command is described as a coder, and may be unable to review. */
function pickReviewer(coder: AgentKind | undefined, written: WrittenCoder[], env: Record<string, string>) {
  const kind = agentsOnPath(env).find((it) => it !== coder) ?? coder ?? written.map(kindOf).findLast(Boolean);
  if (!kind || needsCommand(kind)) return undefined;
  const described = written.filter((it) => kindOf(it) === kind || (!kindOf(it) && kind === coder));
  return chooseCoder(kind, described, env);
}

/** Keys of a gaffer.toml that Gaffer fills in by itself. */
interface Guess {
  setup?: string;
  setup_inputs?: string[];
  checks?: ReturnType<typeof checksOf>;
}

function guessHabits(root: string, env: Record<string, string>): Guess {
  const habits = detectHabits(root, env);
  return { setup: habits.setup, setup_inputs: habits.inputs, checks: habits.test ? checksOf(habits) : undefined };
}
