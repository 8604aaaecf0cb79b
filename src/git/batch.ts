import { setImmediate } from 'node:timers/promises';

interface Kind {
  waiting: unknown[];
  answerAll(): Promise<void>;
}

/** Gathers questions of each kind into one call. One call is made at a time, so that more gather meanwhile. */
export class Batches {
  readonly #kinds: Kind[] = [];
  #isBusy = false;

  /** The kinds that were added first are answered first. `ask` must put no question to the same `Batches`. */
  add<Question, Answer>(ask: (questions: Question[]) => Promise<Answer[]>): (question: Question) => Promise<Answer> {
    const waiting: { question: Question; resolve(answer: Answer): void; reject(error: unknown): void }[] = [];
    async function answer(batch: typeof waiting): Promise<void> {
      try {
        const answers = await ask(batch.map(({ question }) => question));
        for (const [at, { resolve }] of batch.entries()) resolve(answers[at] as Answer);
      } catch (error) {
        if (batch.length === 1) return batch[0]?.reject(error);
        // One bad question must not fail the others.
        for (const alone of batch) await answer([alone]);
      }
    }
    this.#kinds.push({ waiting, answerAll: () => answer(waiting.splice(0)) });
    return (question) =>
      new Promise((resolve, reject) => {
        waiting.push({ question, resolve, reject });
        if (!this.#isBusy) void this.#work();
      });
  }

  async #work(): Promise<void> {
    for (this.#isBusy = true; this.#isBusy; ) {
      // Those who have just been answered put their next questions first.
      await setImmediate();
      const next = this.#kinds.find(({ waiting }) => waiting.length > 0);
      if (next) await next.answerAll();
      else this.#isBusy = false;
    }
  }
}
