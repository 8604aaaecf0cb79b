import { canBeAccepted } from './outcome.js';
import { isUrl } from './repo-name.js';
import { wasPassedOver } from './rivals/rivals.js';
import type { Run } from './run.js';

const isLook = ([, verb]: string[]): boolean => verb === 'diff' || verb === 'logs';

/** The one step that moves an ended run on. */
export const mainStep = (run: Run): string[] =>
  nextSteps(run).find((step) => !isLook(step)) ?? ['gaffer', 'show', run.id];

/** What a person is most likely to want to type after looking at this run, as the words of each command. */
export function nextSteps(run: Run): string[][] {
  const steps = stepsOnHost(run);
  return run.elsewhere ? steps.filter((step) => worksAnywhere(step, run)) : steps;
}

const worksAnywhere = ([program, verb = '']: string[], { repo }: Run): boolean =>
  program !== 'gaffer' || ['attach', 'stop', 'show', 'up'].includes(verb) || (verb === 'retry' && isUrl(repo));

function stepsOnHost(run: Run): string[][] {
  const own = ownSteps(run);
  const { next } = run;
  if (!next || next[1] === 'show' || run.supersededBy || own.some((step) => step.join() === next.join())) return own;
  return [...own.filter(isLook), next];
}

function ownSteps(run: Run): string[][] {
  const gaffer = (command: string, ...rest: string[]) => ['gaffer', command, run.id, ...rest];
  const diff = run.diff ? [gaffer('diff')] : [];

  if (!run.outcome) return [gaffer('attach'), gaffer('stop')];
  if (run.custody === 'retained') return [['gaffer', 'doctor']];
  const mayBeChosen = wasPassedOver(run) && run.diff && run.state !== 'running' && run.state !== 'landed';
  if (run.supersededBy) return [['gaffer', 'show', run.supersededBy], ...(mayBeChosen ? [gaffer('choose')] : [])];
  if (run.mode === 'merge') return run.merge?.left.length ? [['gaffer', 'inbox']] : diff;
  if (run.state === 'discarded' || (run.state === 'landed' && run.outcome.status !== 'already_done')) return diff;
  if (run.plan) return [run.plan.dir ? ['gaffer', 'board', run.plan.dir] : gaffer('retry', 'your answer')];
  if (run.mode === 'plan') return [gaffer('logs'), gaffer('retry')];
  if (run.mode === 'review') return run.outcome.status === 'errored' ? [gaffer('logs'), gaffer('retry')] : diff;
  if (run.outcome.status === 'shipped') {
    if (run.deliver === 'pr' || !run.branch) return diff;
    return [...diff, isUrl(run.repo) ? ['git', 'pull', run.repo, run.branch] : gaffer('merge')];
  }
  if (canBeAccepted(run.outcome)) return [...diff, gaffer('retry', 'what to do differently'), gaffer('accept')];
  switch (run.outcome.reason) {
    case 'preflight':
      return [gaffer('retry', 'what is still missing')];
    case 'needs_input':
      return [gaffer('retry', 'your answer')];
    case 'checks_failed':
    case 'blockers':
    case 'protected_path':
    case 'no_changes':
    case 'no_regression_test':
    case 'hidden_tests_failed':
    case 'supervisor':
      return [gaffer('logs'), gaffer('retry', 'what to do differently')];
    case 'target_busy':
      return [gaffer('merge')];
    case 'pr_pending':
      return [gaffer('settle')];
    case 'pr_closed':
      return [gaffer('settle'), gaffer('settle', '--discard')];
    case 'conflict':
    case 'push_refused':
      return [gaffer('retry'), gaffer('settle', '--discard')];
    case 'deadline': {
      const minutes = Math.ceil((Date.parse(run.deadline) - Date.parse(run.startedAt)) / 60_000);
      return [...diff, gaffer('retry', '--timeout', `${minutes * 2}m`)];
    }
    case 'moved':
      return [['gaffer', 'show', run.workflowId]];
    case 'not_admitted':
      // A host that saw the start has the repository open already.
      return run.repo && !run.host ? [['gaffer', 'up', '--repo', run.repo]] : [];
    default:
      return [...(run.outcome.status === 'stopped' ? diff : [gaffer('logs')]), gaffer('retry')];
  }
}
