import type { BoardHandle } from '../client/board.js';
import type { Gaffer, RunHandle } from '../client/index.js';
import { codeOf } from '../domain/errors.js';
import { note } from './output.js';

/** Lends a command the client, and closes it afterwards. */
export async function withGaffer<T>(use: (gaffer: Gaffer) => Promise<T>, onNotice = note): Promise<T> {
  const { connect } = await import('../client/index.js');
  const gaffer = await connect({ onNotice });
  try {
    return await use(gaffer).catch(async (error) => {
      const isAgreed =
        codeOf(error) === 'no_sandbox' && (await (await import('./unconfined.js')).agreesToNoSandbox(error));
      return isAgreed ? use(gaffer) : Promise.reject(error);
    });
  } finally {
    await gaffer.close();
  }
}

export const withRun = <T>(run: string, use: (handle: RunHandle) => Promise<T>): Promise<T> =>
  withGaffer(async (gaffer) => use(await gaffer.get(run)));

/** The board or the run that `name` stands for. A task's id may look like a board's. */
export async function runOrBoard(gaffer: Gaffer, name: string): Promise<RunHandle | BoardHandle> {
  if (!name.startsWith('board-')) return gaffer.get(name);
  return gaffer
    .getBoard(name)
    .catch((noBoard) =>
      gaffer.get(name).catch((error) => Promise.reject(codeOf(error) === 'not_found' ? noBoard : error)),
    );
}
