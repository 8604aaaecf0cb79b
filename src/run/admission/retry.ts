import type { Overrides } from '../../domain/config.js';
import { GafferError } from '../../domain/errors.js';
import type { Env } from '../../git/git.js';
import type { RunFolder } from '../../store/run-folder.js';
import { guidanceOf } from '../agent/briefing.js';
import { OpenRun } from '../open-run.js';
import { objectionTo } from '../rounds.js';
import type { Draft } from './admit.js';
import { readSource } from './source.js';

/** A new run of an ended run's task: from its branch, against its base, and under today's configuration. */
export async function draftRetry(
  folder: RunFolder,
  { text, ...flags }: { text?: string } & Overrides,
  env: Env,
): Promise<Omit<Draft, 'server'>> {
  const old = new OpenRun(folder);
  const { spec } = old;
  const { outcome, round, commit } = folder.view();
  if (!outcome) {
    throw new GafferError('refused', `Run ${spec.id} is still going. Steer it, or stop it before you retry it.`);
  }

  const given = Object.entries(flags).filter(([, value]) => value !== undefined && String(value) !== '');
  const { source } = await readSource({
    ...spec.overrides,
    ...Object.fromEntries(given),
    repo: spec.checkout,
    base: await baseToRead(old),
    config: spec.configFile,
    env,
    inputs: spec.task.file ? [spec.task.file] : [],
  });

  // The user may have added commits to the branch since.
  const [tip, saved] = await old.git.resolve(`refs/heads/${spec.branch}`, commit ?? spec.start);
  const start = tip ?? saved;
  if (!start) throw new GafferError('refused', `The work of run ${spec.id} is no longer in the repository.`);
  const base = folder.events.of('commit.created').at(-1)?.base ?? spec.base.commit;
  const question = outcome.reason === 'needs_input' ? `The coder asked: ${outcome.message}\n\nThe answer: ` : '';
  const objection = objectionTo(old, round) ?? objectionTo(old, round - 1);
  return {
    ...source,
    repo: spec.repo,
    base: { ref: spec.base.ref, commit: base },
    task: spec.task,
    start,
    preflight: false,
    retry: {
      of: spec.id,
      guidance: [...guidanceOf(folder), ...(text?.trim() ? [question + text] : [])],
      objection:
        outcome.status === 'shipped' ? undefined : (objection ?? (round === 1 ? spec.retry?.objection : undefined)),
      publishAs: spec.retry?.publishAs ?? spec.branch,
    },
  };
}

/** The base by name where that still exists, since delivery may need a branch to aim at. */
async function baseToRead({ git, spec: { base } }: OpenRun): Promise<string> {
  return (await git.resolve(`refs/heads/${base.ref}`))[0] ? base.ref : base.commit;
}
