import { ending } from '../../domain/outcome.js';
import type { Source } from '../../domain/spec.js';
import type { Task } from '../../domain/task.js';
import type { Env } from '../../git/git.js';
import { Remote } from '../../git/remote.js';
import { gitOf } from '../../git/repository.js';
import { admit } from '../../run/admission/admit.js';
import { draftRetry } from '../../run/admission/retry.js';
import { targetGone } from '../../run/delivery/destination.js';
import { endRun } from '../../run/ending/end.js';
import { OpenRun } from '../../run/open-run.js';
import type { Home } from '../../store/home.js';
import type { RunFolder } from '../../store/run-folder.js';
import type { WatchSpec } from '../../store/watch-folder.js';

/** What a watch needs of Temporal. */
export interface RunWorkflows {
  start(run: RunFolder): Promise<unknown>;
  wake(run: RunFolder): Promise<unknown>;
}

/** Starts and stops the runs of a watch. One that a crash leaves without a workflow gets that from reconciliation. */
export class WatchRuns {
  constructor(
    private readonly home: Home,
    private readonly spec: WatchSpec,
    private readonly env: Env,
    private readonly workflows: RunWorkflows,
    private readonly signal: AbortSignal,
  ) {}

  async start(task: Task): Promise<void> {
    const { source, server, preflight } = this.spec;
    const base = { ref: source.base.ref, commit: await this.#tip(source) };
    const { run } = await admit(
      this.home,
      { ...source, mode: 'task', base, task, server, preflight, builtOn: [] },
      this.env,
    );
    await this.workflows.start(run);
  }

  /** Goes on from a run that ended in a question. */
  async answer(asked: RunFolder, text: string): Promise<void> {
    const { source, server } = this.spec;
    const draft = await draftRetry(asked, { text }, this.env);
    const { run } = await admit(this.home, { ...draft, config: source.config, plan: source.plan, server }, this.env);
    await this.workflows.start(run);
  }

  async stop(run: RunFolder, why: string): Promise<void> {
    await endRun(new OpenRun(run, this.signal), ending('stopped', 'requested', why));
    await this.workflows.wake(run);
  }

  /** A watch lasts for weeks, so each run starts from where the base is now. */
  async #tip(source: Source): Promise<string> {
    const { base, target, config } = source;
    const git = gitOf(source, this.env);
    const [local] = await git.resolve(`${base.ref === 'HEAD' ? base.commit : base.ref}^{commit}`);
    if (!local) throw targetGone(base.ref);
    // Pull requests are merged at the forge, and nobody may be pulling them into this checkout.
    const remote = config.deliver === 'pr' && target && (await new Remote(git, { signal: this.signal }).tipOf(target));
    // Commits that only this checkout has are not for a pull request to publish, unless their branch was named.
    return remote && (!source.baseNamed || (await git.contains(remote, local))) ? remote : local;
  }
}
