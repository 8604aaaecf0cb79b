export class Memo<T> extends Map<string, T> {
  of(key: string, make: () => T): T {
    if (!this.has(key)) this.set(key, make());
    return this.get(key) as T;
  }
}
