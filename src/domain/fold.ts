import { nameOf } from './base.js';
import type { RunEvent } from './events.js';
import type { Run } from './run.js';
import type { Spec } from './spec.js';
import { addUsage, markUnpriced, NO_USAGE, type Usage } from './usage.js';

/** A run as its spec and events tell it. What only the files know (its folder, custody, outcome) is left blank. */
export function foldRun(spec: Spec, events: RunEvent[]): Run {
  const run = blankRun({
    id: spec.id,
    workflowId: spec.workflowId,
    task: { id: spec.task.id, title: spec.task.title },
    mode: spec.mode,
    repo: spec.repo,
    base: { ref: nameOf(spec.base), commit: spec.base.commit },
    host: spec.host,
    rounds: spec.config.rounds,
    startedAt: spec.startedAt,
    deadline: spec.deadline,
    deliver: spec.config.deliver,
    sandboxed: spec.config.sandbox !== undefined,
    warnings: [...spec.warnings],
    usage: addUsage(usageOf(events), spec.retry?.carried?.usage ?? NO_USAGE),
    summary: spec.retry?.finished?.summary ?? null,
    boardId: spec.board?.id ?? null,
  });
  // A merge checks many commits, and shows the checks of the one that it lands.
  const landing = spec.mode === 'merge' && events.findLast((event) => event.type === 'commit.created')?.commit;
  for (const event of events) if (!landing || !('commit' in event) || event.commit === landing) apply(run, event, spec);
  // Preflight ends a run either as done or, before it has finished, for a check that cannot start.
  if (spec.mode !== 'merge' && (run.preflight?.done ?? true))
    run.checks = events.flatMap((e) => (e.type === 'baseline.finished' ? [e.check] : []));
  return run;
}

type Known = Pick<Run, 'workflowId' | 'task' | 'repo' | 'startedAt'> & Partial<Run>;

/** The keys are in the order in which a run's JSON is read. */
export const blankRun = ({ workflowId, task, repo, startedAt, ...known }: Known): Run => ({
  id: workflowId,
  workflowId,
  task,
  mode: 'task',
  state: 'running',
  repo,
  base: { ref: '', commit: '' },
  host: '',
  phase: 'queued',
  round: 1,
  rounds: 1,
  startedAt,
  deadline: startedAt,
  deliver: 'branch',
  sandboxed: false,
  branch: null,
  commit: null,
  diff: null,
  pullRequest: null,
  workspace: null,
  dir: '',
  preflight: null,
  checks: [],
  proof: null,
  findings: [],
  summary: null,
  usage: NO_USAGE,
  waiting: null,
  custody: 'held',
  warnings: [],
  outcome: null,
  settlement: null,
  boardId: null,
  supersededBy: null,
  ...known,
});

/** Each launch reports its own running total, so only its last report counts. */
export function usageOf(events: RunEvent[]): Usage {
  const byLaunch = new Map<string, Usage>();
  const kinds = new Map<string, string>();
  for (const event of events) {
    if (event.type === 'agent.started') kinds.set(event.launch, event.kind);
    if ('usage' in event) byLaunch.set(event.launch, markUnpriced(event.usage, kinds.get(event.launch) ?? event.role));
  }
  return [...byLaunch.values()].reduce(addUsage, NO_USAGE);
}

function apply(run: Run, event: RunEvent, spec: Spec): void {
  switch (event.type) {
    case 'phase.started':
      Object.assign(run, { phase: event.phase, round: event.round, waiting: null });
      if (event.phase === 'coding' || event.phase === 'verifying') forgetLastRound(run);
      break;
    case 'preflight.finished':
      run.preflight = { done: event.done, note: event.note };
      break;
    case 'agent.finished':
      run.summary = event.summary ?? run.summary;
      break;
    case 'commit.created':
      Object.assign(run, {
        commit: event.commit,
        diff: event.diff,
        branch: spec.mode === 'task' && !event.holdsSecret ? spec.branch : null,
      });
      run.summary = event.summary ?? run.summary;
      break;
    case 'check.finished':
      run.checks = [...run.checks.filter(({ name }) => name !== event.check.name), event.check];
      break;
    case 'proof.finished':
      run.proof = event.proof;
      break;
    case 'exam.finished':
      run.exam = event.tests;
      break;
    case 'verdict.reached':
      run.findings = event.findings;
      if (event.requirements) run.requirements = event.requirements;
      break;
    case 'plan.finished':
      run.plan = event.plan;
      break;
    case 'wait.started':
      run.waiting = { reason: event.reason, message: event.message, until: event.until };
      break;
    case 'wait.finished':
      run.waiting = null;
      break;
    case 'delivery.finished':
      // It may have been pushed by the host before.
      if (event.mode === 'branch' && spec.retry?.carried) run.branch = event.target;
      break;
    case 'pull_request.opened':
      run.pullRequest = { number: event.number, url: event.url };
      break;
    case 'warning':
      run.warnings.push({ kind: event.kind, message: event.message });
      break;
  }
}

/** What was found of one round's commit says nothing of the next. */
function forgetLastRound(run: Run): void {
  const warnings = run.warnings.filter(({ kind }) => kind !== 'tests_vacuous');
  Object.assign(run, { checks: [], proof: null, findings: [], warnings });
  delete run.requirements;
  delete run.exam;
}
