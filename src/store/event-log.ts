import type { EventBody, EventOf, RunEvent } from '../domain/events.js';
import { appendLine, flushLines, LineReader } from '../files/lines.js';

/** A run's append-only history. Each event has a key, so that work done again shows no event twice. */
export class EventLog {
  readonly #reader: LineReader<RunEvent & { key: string }>;
  readonly #keys = new Set<string>();
  readonly #events: RunEvent[] = [];

  constructor(readonly path: string) {
    this.#reader = new LineReader(path);
  }

  all(): RunEvent[] {
    for (const { key, ...event } of this.#reader.read()) {
      if (this.#keys.has(key)) continue;
      this.#keys.add(key);
      this.#events.push(event);
    }
    return this.#events;
  }

  of<T extends RunEvent['type']>(type: T): EventOf<T>[] {
    return this.all().filter((event): event is EventOf<T> => event.type === type);
  }

  has(type: RunEvent['type'], key: string | number = ''): boolean {
    this.all();
    return this.#keys.has(`${type}:${key}`);
  }

  /** `key` tells this event from others of its type. */
  append(event: EventBody, key: string | number = ''): void {
    if (this.has(event.type, key)) return;
    appendLine(this.path, { at: new Date().toISOString(), ...event, key: `${event.type}:${key}` });
  }

  flush(): Promise<void> {
    return flushLines(this.path);
  }
}
