// What the client has to say during an action belongs on the page that asked for it.
import { AsyncLocalStorage } from 'node:async_hooks';

const underWay = new AsyncLocalStorage<string[]>();

/** Every start, and every merge, says this. So do the screens. */
const ROUTINE = /^(not )?sandboxed\b|^Started run \w+: /i;

/** Answers whether there is an action to take the notice. */
export const passOn = (notice: string): boolean => Boolean(underWay.getStore()?.push(notice));

export async function withNotes(action: () => Promise<object | null>): Promise<{ notes: string[] }> {
  const notes: string[] = [];
  const answer = await underWay.run(notes, action);
  return { ...answer, notes: notes.filter((note) => !ROUTINE.test(note)) };
}
