import type { Gaffer, RunHandle } from '../client/index.js';
import { note } from './output.js';

/** Lends a command the client, and closes it afterwards. */
export async function withGaffer<T>(use: (gaffer: Gaffer) => Promise<T>): Promise<T> {
  const { connect } = await import('../client/index.js');
  const gaffer = await connect({ onNotice: note });
  try {
    return await use(gaffer);
  } finally {
    await gaffer.close();
  }
}

export const withRun = <T>(run: string, use: (handle: RunHandle) => Promise<T>): Promise<T> =>
  withGaffer(async (gaffer) => use(await gaffer.get(run)));
