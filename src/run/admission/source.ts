import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type ConfigSource, type LoadedConfig, loadConfig } from '../../config/load.js';
import { readText } from '../../config/text-file.js';
import type { Agent, Config, Overrides } from '../../domain/config.js';
import { overridesIn } from '../../domain/config.js';
import { invalidInput } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { LIMITS } from '../../domain/limits.js';
import { isUrl, repoName } from '../../domain/repo-name.js';
import type { Mode, Source } from '../../domain/spec.js';
import { slug, some } from '../../domain/text.js';
import type { Env } from '../../git/git.js';
import { withMirror } from '../../git/mirror.js';
import {
  findRepository,
  findRevision,
  type Repository,
  type Revision,
  uncommittedPaths,
} from '../../git/repository.js';
import { assertRecentGit } from '../../git/version.js';
import { absentGrants } from '../../sandbox/grants.js';
import { digest, Home } from '../../store/home.js';
import { editablePaths } from '../environment/python.js';
import { examineAgents } from './agents.js';
import { assertSandboxWorks } from './safeguards.js';

export interface SourceRequest extends Overrides {
  /** A folder in a checkout, or a URL, which is mirrored in `home` and fetched. */
  repo?: string;
  home?: Home;
  signal?: AbortSignal;
  base?: string;
  config?: string;
  mode?: Mode;
  env: Env;
  /** Files in the checkout that are input to the run, so that it is no surprise if they are not committed. */
  inputs?: string[];
}

export function mirrorOf(home: Home, url: string): string {
  const name = repoName(url);
  return home.path('mirrors', `${slug(basename(name))}-${digest(name)}`);
}

/** Reads and checks all that a run depends on, so that bad input is refused before a run exists. */
export async function readSource(request: SourceRequest): Promise<{ source: Source; picked: string[] }> {
  const { repo = '.', base, env, signal } = request;
  await assertRecentGit(env);
  if (!isUrl(repo)) {
    const repository = await findRepository(repo, env);
    return readCheckout(request, repository.root, repository, findRevision(repository, base));
  }
  const home = request.home ?? new Home(env);
  await home.create();
  return withMirror({ dir: mirrorOf(home, repo), url: repo, base, env, signal }, (mirror, revision) =>
    readCheckout(request, repo, mirror, Promise.resolve(revision)),
  );
}

async function readCheckout(request: SourceRequest, repo: string, repository: Repository, finding: Promise<Revision>) {
  const { env, mode = 'task' } = request;
  const overrides = overridesIn(request);
  const { root, commonDir } = repository;
  const [revision, loaded, editable, uncommitted] = await Promise.all([
    finding,
    // A bad base is told first, whichever is found first.
    configFor(mode, { root, file: request.config, overrides, env }).finally(() => finding),
    editablePaths(root, env),
    uncommittedPaths(repository.git, 'normal'),
  ]);

  const inRepo = (file: string) => relative(root, resolve(file));
  const ownFile = loaded.file ? [inRepo(loaded.file)].filter((path) => !/^(\.\.\/|gaffer\.toml$)/.test(path)) : [];
  const config = { ...loaded.config, protect: [...loaded.config.protect, ...ownFile] };
  if (mode !== 'task')
    Object.assign(config, {
      deliver: 'branch',
      rounds: 1,
      fallbacks: [],
      supervisor: undefined,
      examiner: undefined,
      rivals: undefined,
    });
  const agents = await examineAgents(...agentsOf(config, mode), config, { root, env, home: request.home });
  await assertSandboxWorks(loaded, root, env, request.home);
  if (config.deliver !== 'branch' && !revision.branch) {
    throw invalidInput(
      `Delivery by ${config.deliver} needs a branch to aim at, and "${revision.ref}" is not ${isUrl(repo) ? 'a' : 'a local'} branch. Name one with --base.`,
    );
  }

  const inputs = ['gaffer.toml', ...ownFile, ...config.copy, ...(request.inputs ?? []).map(inRepo)];
  const edits = uncommitted.filter(
    (path) => !inputs.some((input) => input.startsWith(path) || path.startsWith(`${input}/`)),
  );
  const source: Source = {
    repo,
    checkout: root,
    commonDir,
    editable,
    base: { ref: revision.ref, commit: revision.commit },
    baseNamed: request.base !== undefined,
    target: config.deliver === 'branch' ? null : revision.branch,
    config,
    configFile: request.config && resolve(request.config),
    overrides,
    plan: await readPlan(repository, config),
    warnings: [...leftOut(edits), ...agents.warnings],
  };
  const from = isUrl(repo) ? root : realpathSync(request.repo ?? '.');
  const remarks = [...fromBelow(from, root, config, loaded.file), ...absentGrants(config.sandbox, root, env)];
  return { source, picked: [...loaded.picked, ...agents.notices, ...remarks] };
}

/** A planner's run has one agent, and that is the coder unless a planner is named. */
async function configFor(mode: Mode, from: ConfigSource): Promise<LoadedConfig> {
  const loaded = await loadConfig({ ...from, coder: mode === 'task' });
  if (mode === 'merge') return { ...loaded, config: { ...loaded.config, reviewers: [] } };
  if (mode !== 'plan') return loaded;
  const { planner } = loaded.config;
  const agent = planner ?? (await loadConfig(from)).config.agent;
  const config = { ...loaded.config, agent, reviewers: [], synthesizer: undefined, on_outcome: undefined };
  return { ...loaded, config, picked: loaded.file || planner ? [] : [`Gaffer picked ${agent.kind} as the planner.`] };
}

/** Someone in a package's folder may expect its own tests and its own gaffer.toml. */
function fromBelow(folder: string, root: string, { checks }: Config, read: string | null): string[] {
  const within = relative(root, folder);
  if (!within || within.startsWith('..')) return [];
  const notices =
    checks.length > 0
      ? [
          `Checks run in the top folder, ${root}, and not in ${within}. To run one there, begin it with "cd ${within} &&".`,
        ]
      : [];
  for (let dir = folder; dir !== root; dir = dirname(dir)) {
    const file = join(dir, 'gaffer.toml');
    if (file !== read && existsSync(file))
      notices.push(`${file} is passed over, as it is not in the top folder. To use it, give --config.`);
  }
  return notices;
}

function agentsOf(config: Config, mode: Mode): [coders: Agent[], readers: Agent[]] {
  const { agent, fallbacks, rivals = [], examiner, reviewers, synthesizer, supervisor } = config;
  const readers = [mode === 'plan' ? agent : undefined, ...reviewers, synthesizer, supervisor].filter((it) => !!it);
  return [mode === 'task' ? [agent, ...fallbacks, ...rivals, examiner].filter((it) => !!it) : [], readers];
}

const readPlan = async ({ root }: Repository, { plan }: Config) =>
  plan === undefined ? undefined : readText(resolve(root, plan), LIMITS.taskBytes);

function leftOut(edits: string[]): Warning[] {
  if (edits.length === 0) return [];
  return [
    { kind: 'uncommitted', message: `Uncommitted changes in the checkout are not part of this run: ${some(edits)}.` },
  ];
}
