import type { CheckRun } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import type { Warning } from '../../domain/events.js';
import { byItsTests } from '../../domain/proof/known-failures.js';
import { short, some } from '../../domain/text.js';
import { NO_EVIDENCE, readEvidence } from '../../reports/evidence.js';
import { clearReports } from '../../reports/report-files.js';
import { digest } from '../../store/home.js';
import type { OpenRun } from '../open-run.js';
import { candidateOf } from '../rounds.js';
import { withSlot } from '../waiting.js';
import { logTail, runCommand } from './command.js';
import { contentsOf, mayKeepCache, noteContents } from './contents.js';
import { copyInto, pathsToCopy } from './copy.js';
import { turnLinksInward } from './links.js';
import { keepRoster } from './rosters.js';
import { setUp } from './supply.js';
import { acceptTrackedFiles, restoreCommit } from './tracked-files.js';

export const CHECK_WAIT = {
  reason: 'check_slot',
  message: "Waiting for other runs' checks on this repository.",
} as const;

/** Does `work` in one of the repository's `check_jobs` places, since tests share ports and databases. */
export function inCheckTurn<T>(run: OpenRun, work: () => Promise<T>): Promise<T> {
  return withSlot(run, { pool: 'checks', size: run.config.check_jobs, wait: CHECK_WAIT }, work);
}

/** Removes the set-up of a round whose checks are over. That can take seconds, which are best spent beside a coder. */
export async function clearAfter(run: OpenRun, round: number): Promise<void> {
  const { setup, cache } = run.config;
  if (setup) await run.guardedOnce(`${round}.cleared`, () => run.worktree('check').clear(cache));
}

/** One commit in the run's check worktree, which no agent touches. Round 0 is the base. */
export class CheckWorktree {
  readonly #stage: `${number}.${string}`;

  constructor(
    private readonly run: OpenRun,
    readonly round: number,
    readonly commit: string,
    private readonly purpose: 'baseline' | 'check' | 'proof' | 'doctored' | 'exam' = round === 0 ? 'baseline' : 'check',
    /** Tells a second go at one commit from the first. */
    private readonly variant?: string,
  ) {
    this.#stage = `${round}.${short(commit)}${variant ? `-${variant}` : ''}`;
  }

  /** Leaves nothing in the worktree but the commit and what set-up adds. Answers with the set-up, if it failed. */
  async prepare(): Promise<CheckRun | undefined> {
    const { run, round, commit } = this;
    const worktree = run.worktree('check');
    await run.guardedOnce(`${this.#stage}.checked-out`, async () => {
      await worktree.resetTo(commit, (await mayKeepCache(run, commit)) ? run.config.cache : []);
      await copyInto(run, worktree);
      await noteContents(run, { commit, isDoctored: this.purpose === 'doctored' });
    });
    const failed = await setUp(run, { side: 'check', round, commit, variant: this.variant });
    if (failed) return failed;
    await run.guardedOnce(`${this.#stage}.set-up`, async () => {
      await turnLinksInward(run, worktree.dir, await pathsToCopy(run));
      await noteContents(run, { commit, isDoctored: this.purpose === 'doctored', setUpIn: round });
      const changed = new Set(await acceptTrackedFiles(worktree));
      const files = run.config.setup ? (candidateOf(run, round)?.paths ?? []).filter((path) => changed.has(path)) : [];
      if (files.length === 0) return;
      const message = `The set-up changed ${some(files)} in round ${round}, so the checks saw that and not the commit's.`;
      this.#warn({ kind: 'check_modified_files', message });
    });
    return undefined;
  }

  /** Puts the commit's files in the place of those of `from`, and keeps the set-up of that, and all that it has built. */
  async layOver(from: string): Promise<CheckRun | undefined> {
    const { run, round, commit } = this;
    const { commit: held, setUpIn } = contentsOf(run) ?? {};
    const isLaid = run.stored(`${this.#stage}.checked-out`);
    if (!isLaid && (held !== from || setUpIn !== round)) {
      const failed = await new CheckWorktree(run, round, from, 'proof', `for-${short(commit)}`).prepare();
      if (failed) return failed;
    }
    const worktree = run.worktree('check');
    await run.guardedOnce(`${this.#stage}.checked-out`, async () => {
      await noteContents(run, { commit: from, isDoctored: true, setUpIn: round });
      await worktree.show(commit);
    });
    return undefined;
  }

  /** The proof's commits are nobody's work, so nobody could act on a warning about one. */
  #warn(warning: Warning): void {
    if (this.purpose === 'baseline' || this.purpose === 'check') this.run.warn(warning);
  }

  /** Every check sees the commit, whatever a formatter before it has mended. */
  async #restoreAfter(name: string): Promise<void> {
    const { run, round } = this;
    // That would undo the tests that were laid over the commit's own.
    if (this.purpose === 'exam') return;
    const tell = (files: string[]) => {
      const message = `Check "${name}" changed ${some(files)} in round ${round}. That is not in the commit, and no other check saw it.`;
      if (round > 0) this.#warn({ kind: 'check_modified_files', message });
    };
    return run.guarded(() => restoreCommit(run.worktree('check'), this.commit, tell));
  }

  /** Runs a check, and again after a failure while it has retries. */
  check(check: Check, baseline: CheckRun['baseline'] = null): Promise<CheckRun> {
    const { run, round } = this;
    return run.once(`${this.#stage}.check-${digest(check.name)}`, async () => {
      let last = await this.#attempt(check, 0);
      const earlierLogs: string[] = [];
      while (last.result === 'failed' && earlierLogs.length < check.retries) {
        earlierLogs.push(last.log);
        last = await this.#attempt(check, earlierLogs.length);
      }
      if (last.result === 'passed' && earlierLogs.length > 0) {
        const where = round === 0 ? 'on the base' : `in round ${round}`;
        const logs = [...earlierLogs, last.log].join(', ');
        this.#warn({ kind: 'flaky', message: `Check "${check.name}" passed only on a rerun ${where}. Logs: ${logs}` });
      }
      return { ...last, baseline, earlierLogs };
    });
  }

  /** Stored by itself, since the next attempt replaces the report that this one wrote. */
  #attempt({ name, command, severity, timeout, report, known_failures = [] }: Check, rerun: number): Promise<CheckRun> {
    const { run, round, commit } = this;
    const { dir: cwd, git } = run.worktree('check');
    const committed = async () => new Set(await git.list(['ls-files', '-z']));
    return run.once(`${this.#stage}.check-${digest(name)}.${rerun}`, async () => {
      const { result, log, startedAt, durationMs } = await runCommand(run, {
        purpose: this.purpose === 'doctored' ? 'proof' : this.purpose,
        // Python takes a file of the same size and second for the one that it has compiled.
        env: this.purpose === 'doctored' ? { PYTHONDONTWRITEBYTECODE: '1' } : {},
        variant: [this.variant, rerun > 0 && `rerun${rerun}`].filter(Boolean).join('-'),
        name,
        round,
        commit,
        command,
        cwd,
        timeoutMs: timeout,
        before: async (generation) => {
          if (generation > 1) await this.#restoreAfter(name);
          if (report) await clearReports(cwd, report, await committed());
        },
      });
      // A flood has no summary at its end, and would take minutes to read.
      const evidence =
        result.error?.kind === 'output_limit'
          ? NO_EVIDENCE
          : await readEvidence({ log, cwd, report, since: startedAt, sandboxed: !!run.config.sandbox });
      await this.#restoreAfter(name);
      // The task may well be to write the first tests, so the base's report is no cause for a warning.
      for (const { kind, message } of round === 0 ? [] : evidence.warnings) {
        this.#warn({ kind, message: `Check "${name}", round ${round}: ${message}` });
      }
      await keepRoster(run, log, evidence.roster);
      const { counts, failing } = evidence;
      const onBase = run.events.of('baseline.finished').find(({ check }) => check.name === name)?.check.failing;
      return byItsTests(
        { ...result, name, command, severity, counts, failing, baseline: null, log, earlierLogs: [], durationMs },
        {
          patterns: known_failures,
          onBase: round === 0 ? undefined : onBase?.map((it) => it.name),
          logTail: logTail(log),
        },
      );
    });
  }
}
