import { relative, resolve } from 'node:path';
import { AGENTS, assertInstalled } from '../../agents/catalogue.js';
import type { Agent, Config, Overrides } from '../../domain/config.js';
import { GafferError } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { LIMITS } from '../../domain/limits.js';
import type { Spec } from '../../domain/spec.js';
import { some } from '../../domain/text.js';
import type { Env } from '../../git/git.js';
import { findRepository, findRevision, type Repository, uncommittedPaths } from '../../git/repository.js';
import { editablePaths } from '../environment/python.js';
import { loadConfig } from '../input/config.js';
import { readText } from '../input/text-file.js';

export interface SourceRequest extends Overrides {
  repo?: string;
  base?: string;
  config?: string;
  mode?: Spec['mode'];
  env: Env;
  /** Files in the checkout that are input to the run, so that it is no surprise if they are not committed. */
  inputs?: string[];
}

/** The part of a spec that comes from the repository and its configuration. It serves any number of tasks. */
export type Source = Pick<
  Spec,
  | 'mode'
  | 'repo'
  | 'checkout'
  | 'commonDir'
  | 'editable'
  | 'base'
  | 'target'
  | 'config'
  | 'configFile'
  | 'overrides'
  | 'plan'
  | 'warnings'
>;

/** Reads and checks all that a run depends on, so that bad input is refused before a run exists. */
export async function readSource(request: SourceRequest): Promise<{ source: Source; picked: string[] }> {
  const { env, mode = 'task', agent, checks, timeout, rounds, deliver } = request;
  const overrides = { agent, checks, timeout, rounds, deliver };
  const repository = await findRepository(request.repo ?? '.', env);
  const { root, commonDir } = repository;
  const [revision, loaded, editable, uncommitted] = await Promise.all([
    findRevision(repository, request.base),
    loadConfig({ root, file: request.config, overrides, env, coder: mode === 'task' }),
    editablePaths(root, env),
    uncommittedPaths(repository.git, 'normal'),
  ]);

  const inRepo = (file: string) => relative(root, resolve(file));
  const ownFile = loaded.file ? [inRepo(loaded.file)].filter((path) => !/^(\.\.\/|gaffer\.toml$)/.test(path)) : [];
  const config = { ...loaded.config, protect: [...loaded.config.protect, ...ownFile] };
  if (mode === 'review') Object.assign(config, { deliver: 'branch', rounds: 1, fallbacks: [], supervisor: undefined });
  const agents = agentsOf(config, mode);
  for (const each of agents) locate(each, root, env);
  if (config.deliver !== 'branch' && !revision.branch) {
    throw new GafferError(
      'invalid_input',
      `Delivery by ${config.deliver} needs a branch to aim at, and "${revision.ref}" is not a local branch. Name one with --base.`,
    );
  }

  const inputs = ['gaffer.toml', ...ownFile, ...config.copy, ...(request.inputs ?? []).map(inRepo)];
  const edits = uncommitted.filter(
    (path) => !inputs.some((input) => input.startsWith(path) || path.startsWith(`${input}/`)),
  );
  const source: Source = {
    mode,
    repo: root,
    checkout: root,
    commonDir,
    editable,
    base: { ref: revision.ref, commit: revision.commit },
    target: config.deliver === 'branch' ? null : revision.branch,
    config,
    configFile: request.config && resolve(request.config),
    overrides,
    plan: await readPlan(repository, config),
    warnings: [...leftOut(edits), ...unpriced(config, agents)],
  };
  return { source, picked: loaded.picked };
}

function agentsOf({ agent, fallbacks, reviewers, synthesizer, supervisor }: Config, mode: Spec['mode']): Agent[] {
  return [mode === 'task' ? agent : undefined, ...fallbacks, ...reviewers, synthesizer, supervisor].filter(
    (it) => !!it,
  );
}

/** A program's path is relative to the checkout, and must stay so when the agent starts in a worktree. */
function locate(agent: Agent, root: string, env: Env): void {
  assertInstalled(agent, env, root);
  if (AGENTS[agent.kind].program && agent.command?.includes('/')) agent.command = resolve(root, agent.command);
}

const readPlan = async ({ root }: Repository, { plan }: Config) =>
  plan === undefined ? undefined : readText(resolve(root, plan), LIMITS.taskBytes);

function leftOut(edits: string[]): Warning[] {
  if (edits.length === 0) return [];
  return [
    { kind: 'uncommitted', message: `Uncommitted changes in the checkout are not part of this run: ${some(edits)}.` },
  ];
}

function unpriced({ budget_usd }: Config, agents: Agent[]): Warning[] {
  const kinds = [...new Set(agents.map(({ kind }) => kind))].filter((kind) => !AGENTS[kind].reportsCost);
  if (budget_usd === undefined || kinds.length === 0) return [];
  const message = `The budget cannot be enforced on agents that report no cost: ${kinds.join(', ')}.`;
  return [{ kind: 'budget_unenforced', message }];
}
