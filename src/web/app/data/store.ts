import { useSyncExternalStore } from 'react';

/** A value that lives outside the components, and that any of them may follow. */
export class Store<T> {
  readonly #listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.#listeners) listener();
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

export const useStore = <T>(store: Store<T>): T => useSyncExternalStore(store.subscribe, () => store.value);

const drafts = new Map<string, Store<unknown>>();

type Change<T> = Partial<T> | ((now: T) => Partial<T>);

/** What the user has written and not yet sent. It outlives a reload, and all who name one `key` share it. */
export function useDraft<T extends object>(key: string, empty: T): [T, (change: Change<T>) => void] {
  if (!drafts.has(key)) drafts.set(key, new Store({ ...empty, ...JSON.parse(sessionStorage.getItem(key) ?? '{}') }));
  const draft = drafts.get(key) as Store<T>;
  const change = (changed: Change<T>) => {
    draft.set({ ...draft.value, ...(typeof changed === 'function' ? changed(draft.value) : changed) });
    sessionStorage.setItem(key, JSON.stringify(draft.value));
  };
  return [useStore(draft), change];
}
