import { type Api, PAGE } from './api.js';
import { checkRunsOf, type RemoteCheck, statusesOf } from './checks.js';
import { GitHubRefusal, refusedWith, unlessHidden } from './errors.js';

/** How CI stands on one commit of a pull request. */
export interface Ci {
  /** `inherited`: it fails without the change too. */
  checks: (RemoteCheck & { required: boolean; inherited: boolean })[];
  /** The checks that the target requires, and that have not reported. */
  missing: string[];
  /** The checks that `ignore_checks` passed over, though they are not green. */
  ignored: string[];
  /** True when the token cannot read the check runs of apps other than GitHub Actions. */
  partial: boolean;
}

export interface CiRequest {
  commit: string;
  /** The branch that the pull request aims at. */
  target: string;
  /** Commits without the change, to compare a failure with. The first that has a result for a check decides. */
  bases: string[];
  /** Names of checks or of workflows, in which `*` stands for any text. */
  ignore: string[];
}

export const NO_CI: Ci = { checks: [], missing: [], ignored: [], partial: false };

export async function ciOf(api: Api, { commit, target, bases, ignore }: CiRequest): Promise<Ci> {
  // One request at a time, as GitHub asks of its clients.
  const { checks: runs, partial } = await checkRunsOf(api, commit);
  const all = [...runs, ...(await statusesOf(api, commit))];
  const patterns = ignore.map(wildcard);
  const isIgnored = ({ name, workflow = name }: Pick<RemoteCheck, 'name' | 'workflow'>) =>
    patterns.some((pattern) => pattern.test(name) || pattern.test(workflow));
  const checks = all.filter((check) => !isIgnored(check));

  const failed = checks.filter(({ state }) => state === 'failed');
  const inherited = await failingOn(api, bases, failed);
  // Most looks find CI still at work. What is required changes nothing then, and is not asked for.
  const atWork = inherited.length === 0 && checks.some(({ state }) => state === 'pending');
  const required = atWork ? [] : await requiredChecksOf(api, target);
  // With `fail-fast`, a failure cancels the jobs beside it.
  const cancelledByInherited = ({ state, suite }: RemoteCheck) =>
    state === 'cancelled' && inherited.some((it) => it.suite === suite);

  return {
    checks: checks.map((check) => ({
      ...check,
      required: required.includes(check.name),
      inherited: inherited.includes(check) || cancelledByInherited(check),
    })),
    missing: required.filter((name) => !isIgnored({ name }) && !all.some((check) => check.name === name)),
    ignored: all.filter((check) => isIgnored(check) && check.state !== 'green').map(({ name }) => name),
    partial,
  };
}

/** Throws if the token could not follow a pull request's CI. Otherwise answers with the part that it cannot see. */
export async function hiddenCi({ octokit, repo }: Api, branch: string): Promise<string | undefined> {
  const query = { ...repo, per_page: 1 };
  const ref = `heads/${branch}`;
  const statuses = await isAllowed(octokit.repos.getCombinedStatusForRef({ ...query, ref }));
  const checkRuns = await isAllowed(octokit.checks.listForRef({ ...query, ref }));
  const workflows = await isAllowed(octokit.actions.listWorkflowRunsForRepo(query));

  const needed = [...(statuses ? [] : ['"Commit statuses"']), ...(checkRuns || workflows ? [] : ['"Actions"'])];
  if (needed.length > 0) {
    const remedy = `Give it read access to ${needed.join(' and ')}, or use a classic token.`;
    throw new GitHubRefusal(403, `The token cannot read the checks of a pull request. ${remedy}`);
  }
  if (!checkRuns) return 'check runs, so only GitHub Actions and commit statuses are watched';
  return workflows ? undefined : 'GitHub Actions, so their logs, and workflows that fail to start, are not seen';
}

/** A branch that GitHub lacks says nothing about the token. */
const isAllowed = (request: Promise<unknown>): Promise<boolean> =>
  request.then(
    () => true,
    (error) => (refusedWith(error, 403, 404, 422) ? !refusedWith(error, 403) : Promise.reject(error)),
  );

/** Those of `failed` that fail on a base as well. */
async function failingOn(api: Api, bases: string[], failed: RemoteCheck[]): Promise<RemoteCheck[]> {
  const [base, ...further] = bases;
  if (!base || failed.length === 0) return [];
  const isStatus = ({ suite }: RemoteCheck) => suite === null;
  const there = [
    ...((!failed.every(isStatus) && (await unlessHidden(checkRunsOf(api, base)))?.checks) || []),
    ...((failed.some(isStatus) && (await unlessHidden(statusesOf(api, base)))) || []),
  ].filter(({ state }) => state === 'green' || state === 'failed');
  const twinsOf = (check: RemoteCheck) =>
    there.filter((it) => it.name === check.name && it.workflow === check.workflow);

  const known = failed.filter((check) => twinsOf(check).length > 0);
  const unknown = failed.filter((check) => !known.includes(check));
  return [
    ...known.filter((check) => twinsOf(check).every(({ state }) => state === 'failed')),
    ...(await failingOn(api, further, unknown)),
  ];
}

/** From the branch's protection and from rulesets. These two requests, unlike the settings', need no administrator. */
async function requiredChecksOf({ octokit, repo }: Api, branch: string): Promise<string[]> {
  const found = await unlessHidden(octokit.repos.getBranch({ ...repo, branch }));
  const rules = await unlessHidden(octokit.paginate(octokit.repos.getBranchRules, { ...repo, ...PAGE, branch }));
  const protection = found?.data.protection?.required_status_checks;
  const ruled = (rules ?? []).flatMap((rule) =>
    rule.type === 'required_status_checks' ? (rule.parameters?.required_status_checks ?? []) : [],
  );
  return [
    ...(protection?.enforcement_level === 'off' ? [] : (protection?.contexts ?? [])),
    ...ruled.map(({ context }) => context),
  ];
}

/** Not a glob: names such as "ci/build (linux, 20)" are full of what a glob would take for syntax. */
const wildcard = (pattern: string): RegExp =>
  new RegExp(`^${pattern.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'is');
