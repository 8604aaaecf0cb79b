// A checkpoint is a commit with the work's files. Its message is a signed note, and its parents keep what that names.
import { createHash, createHmac } from 'node:crypto';
import type { Checkpoint, Lease } from '../domain/failover.js';
import { slug } from '../domain/text.js';
import type { Git } from './git.js';
import { type Bounds, type RefUpdate, Remote, RemoteFailure } from './remote.js';

const SUBJECT = 'Gaffer checkpoint';

/** The ref as it was last seen. Without a checkpoint, it holds what no run of this task has written. */
export interface Seen {
  tip: string;
  checkpoint?: Checkpoint;
}

/** A task's ref at the remote. It is outside `refs/heads`, so no clone fetches it and no CI runs on it. */
export class TaskRef {
  readonly name: string;
  readonly #remote: Remote;

  constructor(
    private readonly git: Git,
    task: string,
    private readonly lease: Lease,
    bounds?: Bounds,
  ) {
    const line = createHash('sha256').update(lease.key).digest('hex').slice(0, 16);
    this.name = `refs/gaffer/tasks/${slug(task)}-${line}`;
    this.#remote = new Remote(git, bounds);
  }

  tip(): Promise<string | undefined> {
    return this.#remote.look(this.name);
  }

  async read(): Promise<Seen | undefined> {
    const tip = await this.#remote.fetch(this.name);
    if (!tip) return undefined;
    const message = await this.git.text(['log', '-1', '--format=%b', '--encoding=UTF-8', tip, '--']);
    const [signature, note = ''] = message.split('\n');
    return { tip, checkpoint: signature === this.#sign(note) ? JSON.parse(note) : undefined };
  }

  /** Makes the commit, and pushes nothing. */
  async commit(checkpoint: Checkpoint): Promise<Seen> {
    const { commit, base, retry } = checkpoint;
    const { merge, from, undone } = retry.objection ?? {};
    const parents = new Set([commit, base.commit, merge, from, undone?.ours, undone?.theirs].filter((it) => !!it));
    const note = JSON.stringify(checkpoint);
    const tip = await this.git.text(
      ['commit-tree', `${commit}^{tree}`, ...[...parents].flatMap((it) => ['-p', `${it}`])],
      {
        input: `${SUBJECT}\n\n${this.#sign(note)}\n${note}\n`,
        config: ['user.name=Gaffer', 'user.email=gaffer@localhost', 'i18n.commitEncoding=UTF-8'],
      },
    );
    return { tip, checkpoint };
  }

  update(from: Seen | undefined, to: Seen | undefined): RefUpdate {
    return { ref: this.name, from: from?.tip, to: to?.tip };
  }

  /** A compare-and-set. False if the ref was no longer at `from`. */
  async swap(from: Seen | undefined, to: Seen | undefined): Promise<boolean> {
    try {
      await this.#remote.swap(this.update(from, to));
      return true;
    } catch (error) {
      if (!(error instanceof RemoteFailure) || error.passing || (await this.tip()) === from?.tip) throw error;
      return false;
    }
  }

  /** Takes the ref for this lease, with what `next` makes of its checkpoint. Undefined if a later lease has it. */
  async take(next: (found?: Checkpoint) => Omit<Checkpoint, 'granted'> | Promise<Omit<Checkpoint, 'granted'>>) {
    const { granted } = this.lease;
    for (;;) {
      const seen = await this.read();
      if (seen?.checkpoint && seen.checkpoint.granted >= granted) {
        return seen.checkpoint.granted === granted ? seen : undefined;
      }
      const taken = await this.commit({ ...(await next(seen?.checkpoint)), granted });
      if (await this.swap(seen, taken)) return taken;
    }
  }

  /** Removes the ref if `isSpent`, unless a later lease has it. */
  async remove(isSpent: (checkpoint: Checkpoint) => boolean = () => true): Promise<void> {
    for (let seen = await this.read(); seen?.checkpoint; seen = await this.read()) {
      if (seen.checkpoint.granted > this.lease.granted || !isSpent(seen.checkpoint)) return;
      if (await this.swap(seen, undefined)) return;
    }
  }

  /** Whoever can push to the remote must not be able to pass a review, or choose what a change is measured against. */
  #sign(note: string): string {
    return createHmac('sha256', this.lease.key).update(note).digest('hex');
  }
}
