import { unlessHidden } from '../errors.js';
import type { Forge, PullRequest, Requirement } from '../forge.js';
import { areTwins, checksIn, type RemoteCheck, weightOf } from './checks.js';

/** How CI stands on one commit of a pull request. */
export interface Ci {
  /** Those that count. `inherited`: it fails without the change too. */
  checks: (RemoteCheck & { required: boolean; inherited: boolean })[];
  /** What the target requires, and has not reported. */
  missing: string[];
  /** The checks that `ignore_checks` passed over, though they are not green. */
  ignored: string[];
  /** The jobs that failed, and were allowed to. */
  allowed: string[];
  /** While no check that counts has run: the CI that the repository is known to have. */
  absent: string[];
  /** True when the token sees only a part of the checks. */
  partial: boolean;
}

export interface CiOptions {
  /** The commit that the change was made on. */
  base?: string;
  /** Names of checks or of workflows, in which `*` stands for any text. */
  ignoreChecks?: string[];
  /** True while CI may yet start, so that nothing is `absent`. */
  early?: boolean;
  /** The base's files that set up CI for pull requests, which leaves no result on the base itself. */
  ciFiles?: () => Promise<string[]>;
}

export const NO_CI: Ci = { checks: [], missing: [], ignored: [], allowed: [], absent: [], partial: false };

export async function ciOf(forge: Forge, pull: PullRequest, commit: string, options: CiOptions): Promise<Ci> {
  const report = await forge.ci(commit, pull.id);
  const all = checksIn(report);
  const patterns = (options.ignoreChecks ?? []).map(wildcard);
  const ignores = (name: string) => patterns.some((pattern) => pattern.test(name));
  const isIgnored = (check: RemoteCheck) => namesOf(check).some(ignores);
  const heeded = all.filter((check) => !isIgnored(check));

  // Most looks find CI still at work. What is required changes nothing then, and is not asked for.
  const atWork = heeded.some(({ state }) => state === 'pending') && !heeded.some(({ state }) => state === 'failed');
  const requirements = atWork ? [] : await forge.requirements(pull.base.branch);
  const isRequired = (check: RemoteCheck) => requirements.some((requirement) => meets(check, requirement));
  // A job that is required by its own name blocks the merge, whatever its workflow allows.
  const isInsisted = ({ name, mayFail }: RemoteCheck) => !mayFail && requirements.some((it) => it.matches(name));
  const checks = heeded.filter((check) => weightOf(check) === 'counts' || isInsisted(check));

  const bases = [...new Set([pull.base.commit, options.base ?? ''])].filter(Boolean);
  const failed = checks.filter(({ state }) => state === 'failed');
  const inherited = await failingOn(forge, bases, failed);
  // With `fail-fast`, a failure cancels the jobs beside it.
  const cancelledByInherited = ({ state, workflow }: RemoteCheck) =>
    state === 'cancelled' && workflow !== undefined && inherited.some((it) => it.workflow === workflow);

  const absent = async () => {
    if (checks.length > 0) return checks.map(({ name }) => name);
    const known = (await ranOn(forge, bases)).filter((check) => !isIgnored(check)).map(({ name }) => name);
    return known.length > 0 || all.length > 0
      ? known
      : ((await options.ciFiles?.()) ?? []).filter((it) => !ignores(it));
  };
  // A required check that the token cannot see has passed, if the forge would let the pull request be merged.
  const passedUnseen = report.partial && pull.head === commit && pull.cleared;
  const unmet = requirements.filter((it) => !passedUnseen && !all.some((check) => meets(check, it)));

  return {
    checks: checks.map((check) => ({
      ...check,
      required: isRequired(check),
      inherited: inherited.includes(check) || cancelledByInherited(check),
    })),
    missing: unmet.map(({ name }) => name).filter((name) => !ignores(name)),
    ignored: all.filter((check) => isIgnored(check) && check.state !== 'green').map(({ name }) => name),
    allowed: heeded.filter((check) => !checks.includes(check) && weightOf(check) === 'allowed').map(({ name }) => name),
    absent: !options.early && checks.every(({ state }) => state === 'skipped') ? await absent() : [],
    partial: report.partial,
  };
}

const namesOf = ({ name, aliases = [], workflow }: RemoteCheck): string[] =>
  workflow ? [name, workflow.path, ...namesOf(workflow)] : [name, ...aliases];

const meets = ({ name, workflow }: RemoteCheck, { matches }: Requirement): boolean =>
  matches(name) || (workflow !== undefined && matches(workflow.path));

async function checksOn(forge: Forge, commit: string): Promise<RemoteCheck[]> {
  const report = await unlessHidden(forge.ci(commit));
  return report ? checksIn(report) : [];
}

/** Those of `failed` that fail on a base as well. The first base that has a result for a check decides. */
async function failingOn(forge: Forge, bases: string[], failed: RemoteCheck[]): Promise<RemoteCheck[]> {
  const [base, ...further] = bases;
  if (!base || failed.length === 0) return [];
  const there = (await checksOn(forge, base)).filter(({ state }) => state === 'green' || state === 'failed');
  const twinsOf = (check: RemoteCheck) => there.filter((it) => areTwins(it, check));

  const known = failed.filter((check) => twinsOf(check).length > 0);
  const unknown = failed.filter((check) => !known.includes(check));
  return [
    ...known.filter((check) => twinsOf(check).every(({ state }) => state === 'failed')),
    ...(await failingOn(forge, further, unknown)),
  ];
}

/** The checks that the bases got as changes, and not by the clock or on request. */
async function ranOn(forge: Forge, bases: string[]): Promise<RemoteCheck[]> {
  const checks = [];
  for (const base of bases) checks.push(...(await checksOn(forge, base)));
  return checks.filter(({ state, workflow }) => state !== 'skipped' && (workflow?.forChange ?? true));
}

/** Not a glob: names such as "ci/build (linux, 20)" are full of what a glob would take for syntax. */
const wildcard = (pattern: string): RegExp =>
  new RegExp(`^${pattern.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'is');
