// Runs a project's checks outside the sandbox and inside. Nothing else shows a test that quietly skips itself there.
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfig } from '../../config/load.js';
import type { Counts } from '../../domain/check.js';
import type { Config } from '../../domain/config.js';
import { LIMITS } from '../../domain/limits.js';
import { refusalOf, type Sandbox } from '../../domain/sandbox.js';
import { some } from '../../domain/text.js';
import type { Diagnosis } from '../../domain/upkeep.js';
import { removeTree } from '../../files/trees.js';
import type { Env } from '../../git/git.js';
import { findRepository, findRevision, gitOf, type Repository } from '../../git/repository.js';
import { Worktree } from '../../git/worktree.js';
import { awaitExit } from '../../process/custody.js';
import { launch, launchFiles } from '../../process/launch.js';
import { describeExit, type Exit } from '../../process/records.js';
import { readEvidence } from '../../reports/evidence.js';
import { copyInto } from '../../run/checks/copy.js';
import { editablePaths } from '../../run/environment/python.js';
import { withheldFromTests } from '../../run/environment/withheld.js';
import { environmentIn } from '../../run/environment/worktree.js';
import { bash } from '../../run/launches.js';
import { readByEveryLaunch } from '../../run/sandboxed.js';
import { confine } from '../../sandbox/confine.js';
import { denialsOf } from '../../sandbox/denials.js';
import { about } from './diagnosis.js';

/** For each side. Somebody is waiting. */
const MOST_MINUTES = 3;

interface Project {
  repository: Repository;
  config: Config;
  env: Env;
  /** Gaffer's own folder. */
  home: string;
}

interface Step {
  name: string;
  exit: Exit;
  counts: Counts | null;
  skipped: string[];
  failing: string[];
  denials: string[];
}

/** Undefined where there is no sandbox or no check. */
export async function compareSuite(
  named: { repo?: string; config?: string },
  { env, home, notice }: Pick<Project, 'env' | 'home'> & { notice: (message: string) => void },
): Promise<Diagnosis | undefined> {
  const repository = await findRepository(named.repo ?? '.', env);
  const { config } = await loadConfig({ root: repository.root, file: named.config, env, coder: false });
  const project = { repository, config, env, home };
  const { sandbox } = config;
  if (!sandbox || config.checks.length === 0) return undefined;
  const { ok, warning } = about('Suite');
  notice(`Running the checks outside the sandbox and inside, for at most ${MOST_MINUTES} minutes each.`);
  const base = await findRevision(repository);
  const outside = await runSuite(project, base.commit);
  const late = warning(
    `The checks take over ${MOST_MINUTES} minutes, and were not compared.`,
    "Watch the first run's counts.",
  );
  if (outside.some(isLate)) return late;
  const inside = await runSuite(project, base.commit, sandbox);

  const at = inside.findIndex((step, index) => describe(step) !== describe(outside[index] as Step));
  const [there, here] = [outside[at], inside[at]];
  if (here && isLate(here)) return late;
  if (!there || !here) {
    const failed = outside.find((step) => !hasPassed(step));
    return failed
      ? warning(`${failed.name} ${describe(failed)}, outside the sandbox too.`, 'Try it in a fresh clone.')
      : ok('The checks give the same results in the sandbox as outside.');
  }
  const onlyInside = (label: string, kind: 'skipped' | 'failing') => {
    const names = here[kind].filter((name) => !there[kind].includes(name));
    return names.length > 0 ? ` ${label}: ${some(names)}.` : '';
  };
  const withheld = await withheldFromTests({ config, env, git: repository.git, spec: { base } });
  const advice = [
    ...here.denials,
    ...(withheld.length > 0 ? [refusalOf(some(withheld), sandbox, 'env', ...withheld)] : []),
  ];
  return warning(
    `${here.name} ${describe(there)} outside the sandbox, but ${describe(here)} inside.${onlyInside('Skipped', 'skipped')}${onlyInside('Failed', 'failing')}`,
    advice.join('\n') || "Grant what it needs under [sandbox]: see Gaffer's docs/sandbox.md.",
  );
}

const isLate = ({ exit }: Step) => exit.kind === 'ended' && exit.cause === 'deadline';
const hasPassed = ({ exit }: Step) => exit.kind === 'exited' && exit.code === 0;

function describe(step: Step): string {
  const counts = Object.entries(step.counts ?? {}).flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []));
  return `${hasPassed(step) ? 'passed' : describeExit(step.exit)}${counts.length > 0 ? ` (${counts.join(', ')})` : ''}`;
}

/** In a fresh worktree, as a run would. It stops at a set-up that fails. */
async function runSuite(
  { repository, config, env, home }: Project,
  commit: string,
  sandbox?: Sandbox,
): Promise<Step[]> {
  const { root: checkout, commonDir } = repository;
  const root = await realpath(await mkdtemp(join(tmpdir(), 'gaffer-trial-')));
  const cwd = join(root, 'work');
  const deadline = Date.now() + MOST_MINUTES * 60_000;
  const setUp = config.setup ? [{ name: 'The set-up', command: config.setup, report: undefined }] : [];
  const commands = [...setUp, ...config.checks.map((check) => ({ ...check, name: `Check "${check.name}"` }))];
  try {
    const places = { dir: cwd, index: join(root, 'index') };
    const worktree = new Worktree(gitOf(repository, env), commonDir, places, sandbox && { checkout, base: commit });
    await worktree.resetTo(commit, []);
    await copyInto({ config, env, spec: { checkout }, warn() {} }, worktree);
    const editable = await editablePaths(checkout, env);
    const own = { CI: env.CI ?? 'true', GAFFER_SLOT: '0' };

    const steps: Step[] = [];
    for (const [index, { name, command, report }] of commands.entries()) {
      const dir = join(root, `launch-${index}`);
      const plan = {
        argv: bash(command),
        cwd,
        env: { ...environmentIn({ worktree: cwd, checkout, env, editable }), ...own },
      };
      const confined =
        sandbox &&
        (await confine(dir, {
          ...plan,
          sandbox,
          checkout,
          submitted: env,
          commands: commands.map((it) => it.command),
          read: readByEveryLaunch(commonDir),
          write: [worktree.gitDir],
          hide: [home],
          state: join(root, 'state'),
        }));
      const since = Date.now();
      const limits = { deadline, graceMs: config.grace, outputLimit: LIMITS.outputBytes };
      await launch(dir, { ...plan, ...confined, ...limits, joinOutput: true });
      const exit = await awaitExit(dir);
      const log = launchFiles(dir).stdout;
      const { counts, roster, failing } = await readEvidence({ log, cwd, report, since, sandboxed: !!sandbox });
      const names = { skipped: roster.skipped, failing: failing.map((it) => it.name) };
      const step = { name, exit, counts, ...names, denials: denialsOf(dir) };
      steps.push(step);
      if (index < setUp.length && !hasPassed(step)) break;
    }
    return steps;
  } finally {
    await removeTree(root);
  }
}
