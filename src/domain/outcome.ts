/** Every way a run can end, with the exit code for each. */
const EXIT_CODES = {
  shipped: { verified: 0, checked: 0, unchecked: 0, tests_changed: 0, planned: 0 },
  already_done: { preflight: 0 },
  rejected: {
    checks_failed: 30,
    blockers: 30,
    protected_path: 30,
    no_changes: 30,
    secret_in_change: 30,
    too_large: 30,
    tests_changed: 30,
    no_regression_test: 30,
    hidden_tests_failed: 30,
  },
  errored: {
    agent_failed: 40,
    agent_auth: 40,
    setup_failed: 40,
    sandbox_failed: 40,
    check_error: 40,
    git_failed: 40,
    not_admitted: 40,
    internal: 40,
    invalid_review: 70,
    invalid_plan: 70,
  },
  unresolved: { needs_input: 50, conflict: 50, target_busy: 50, push_refused: 50, pr_closed: 50, pr_pending: 50 },
  timed_out: { deadline: 124, stalled: 124 },
  stopped: {
    requested: 130,
    forced: 130,
    terminated: 130,
    supervisor: 130,
    budget: 130,
    disk_full: 130,
    not_chosen: 130,
    moved: 130,
  },
} as const;

export type Status = keyof typeof EXIT_CODES;
export type Reason<S extends Status = Status> = S extends Status ? keyof (typeof EXIT_CODES)[S] : never;

/** How a run is about to end. It is the outcome once it has been recorded. */
export type Ending = { [S in Status]: { status: S; reason: Reason<S>; message: string } }[Status] & {
  /** Of `protected_path`: the change only goes outside its task's `paths`, and touches nothing that is protected. */
  outsidePaths?: true;
};
export type Outcome = Ending & { at: string };

/** As of a run whose workflow has ended it without its host. */
export const isOutcome = (ending: Ending): ending is Outcome => 'at' in ending;

export const STATUSES = Object.keys(EXIT_CODES) as Status[];

export const ending = <S extends Status>(status: S, reason: Reason<S>, message: string): Ending =>
  ({ status, reason, message }) as Ending;

export const exitCodeOf = ({ status, reason }: Ending): number =>
  (EXIT_CODES[status] as Record<Reason, number>)[reason];

export const succeeded = (status: string): boolean => status === 'shipped' || status === 'already_done';

/** Whether a person can vouch for what had a run rejected. */
export const canBeAccepted = ({ status, reason, outsidePaths }: Ending): boolean =>
  status === 'rejected' && (reason === 'tests_changed' || outsidePaths === true);

export const EXPIRED = ending('timed_out', 'deadline', 'The deadline passed before the run was finished.');
export const STOP_REQUESTED = ending('stopped', 'requested', 'Stopped on request.');
export const MOVED = ending(
  'stopped',
  'moved',
  'Its host was given up as lost, and the task has continued without it.',
);
export const TERMINATED = ending(
  'stopped',
  'terminated',
  'Its workflow was terminated, or failed, before the run had ended.',
);
