import { Home } from '../../dist/store/home.js';
import { unreleasedRuns } from '../../dist/store/runs.js';
import { MORNING_PROMISES, Morning } from '../work/morning.js';
import { isAlive } from '../world/processes.js';
import { brokenPromises } from './audit.js';
import { phaseOf } from './task.js';

const STEPS = 12;

/** A morning whose person does three things at once, each time. To the killer it is a task, with whichever run is live. */
export class BusyMorning extends Morning {
  killedKeepers = [];
  killedLanders = 0;
  #folder;

  get folder() {
    const isOwn = (run) => run.custody === 'held' && run.read('spec')?.repo === this.repo?.dir && run.has('spec');
    if (!this.#folder || !isOwn(this.#folder))
      this.#folder = unreleasedRuns(new Home(this.world.env)).find(isOwn) ?? this.#folder;
    return this.#folder;
  }

  get phase() {
    return phaseOf(this.folder);
  }

  get commands() {
    return { latestPid: [...this.running].map(({ pid }) => pid).findLast(isAlive) };
  }

  /** Answers with its audit, as of the first step that broke a promise, or the last. */
  async play(signal) {
    await this.open();
    await this.look();
    const audit = async (faults = []) => {
      const evidence = await this.evidence();
      Object.assign(this, { killedKeepers: [], killedLanders: 0 });
      return { id: this.id, evidence, broken: [...faults, ...brokenPromises(evidence, MORNING_PROMISES)] };
    };
    for (let step = 1; ; step++) {
      const names = [this.withGaffer, this.withGaffer, this.byHand].map((it) => this.random.pick(Object.keys(it)));
      await Promise.all(names.map((name) => this.act(name)));
      await this.look();
      const acted = await audit();
      if (acted.broken.length > 0 || signal.aborted) return acted;
      const followed = await audit(await this.followNext());
      if (followed.broken.length > 0 || step === STEPS) return followed;
    }
  }
}
