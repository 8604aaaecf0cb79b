import type { Identity } from './identity.js';
import { SERVICE } from './markers.js';
import type { Marker, ProcessEntry, ProcessTable } from './table.js';

const SCANS = 3;

/** Tracks what one process has started, at any depth: by marker, by ancestry and by session. */
export class Descendants {
  /** The start of each pid that is known to be a descendant's. */
  #known = new Map<number, number>();
  #sampledPid?: number;
  /** No descendant started before this. */
  #since: number;
  #endedSession?: number;

  constructor(
    readonly ancestor: Identity,
    readonly marker: Marker,
    readonly table: ProcessTable,
    readonly onFound: (identity: Identity) => void = () => {},
  ) {
    this.#sampledPid = ancestor.pid;
    this.#since = ancestor.start;
  }

  /** Notes the ancestor's only child, from which all others descend. */
  addFirst(child: ProcessEntry): void {
    this.add(child);
    this.#sampledPid = child.pid;
    this.#since = child.start;
  }

  add({ pid, start }: Pick<Identity, 'pid' | 'start'>): void {
    this.#known.set(pid, start);
  }

  /** Notes the children of known processes while their parents can still vouch for them. Reads only new pids. */
  sample(): void {
    const lastPid = this.table.lastPid();
    if (lastPid !== undefined && lastPid === this.#sampledPid) return;
    this.#trace(this.#entries(this.#sampledPid, lastPid), []);
    this.#sampledPid = lastPid;
  }

  /**
   * Has the next scan take in a session's members. Only for the parent that has just reaped its founder, and scans at
   * once: later the id may be reused.
   */
  addSession(session: number): void {
    this.#endedSession = session;
  }

  /** The descendants that are alive, eldest first. Throws when the table cannot tell. */
  alive(): Identity[] {
    if (this.table.boot() !== this.ancestor.boot) return [];
    let lastPid = this.table.lastPid();
    let found = this.#scan(this.table.entries());
    // A process that forks and exits during a scan slips through it, so those born meanwhile get a scan of their own.
    for (let scan = 1; scan < SCANS && found.length === 0; scan++) {
      const before = lastPid;
      lastPid = this.table.lastPid();
      if (lastPid !== undefined && lastPid === before) break;
      found = this.#scan(this.#entries(before, lastPid));
    }
    return found.sort((a, b) => a.start - b.start || a.pid - b.pid).map((entry) => this.#identity(entry));
  }

  /** The known processes, and those born since the pid `from`. All processes, where pids are untold or have wrapped. */
  #entries(from?: number, to?: number): ProcessEntry[] {
    if (from === undefined || to === undefined || to < from) return this.table.entries();
    return this.table.entries((pid) => pid > from || this.#known.has(pid));
  }

  #scan(entries: ProcessEntry[]): ProcessEntry[] {
    const marked = this.table.marked(
      entries.filter((entry) => this.#couldDescend(entry)),
      this.marker,
    );
    const session = entries.some(({ pid }) => pid === this.#endedSession) ? undefined : this.#endedSession;
    this.#endedSession = undefined;
    const members = entries.filter((entry) => entry.session === session);
    return this.#trace(entries, [...marked, ...members]).filter(({ zombie }) => !zombie);
  }

  /** Grows the known processes by `proven`, by their children, and by the members of the sessions that they lead. */
  #trace(entries: ProcessEntry[], proven: ProcessEntry[]): ProcessEntry[] {
    const candidates = entries.filter((entry) => this.#couldDescend(entry));
    const isKnown = ({ pid, start }: ProcessEntry) => this.#known.get(pid) === start;
    const family = new Set(candidates.filter((entry) => isKnown(entry) || proven.includes(entry)));
    const service = new Set<ProcessEntry>();
    for (const member of family) {
      if (this.#isService(member)) {
        service.add(member);
        continue;
      }
      if (!isKnown(member)) this.onFound(this.#identity(member));
      for (const entry of candidates) {
        const related = entry.parent === member.pid || entry.session === member.pid;
        if (related && entry.start >= member.start) family.add(entry);
      }
    }
    for (const part of service) family.delete(part);
    this.#known = new Map([...family].map(({ pid, start }) => [pid, start]));
    return [...family];
  }

  /** A part of the service leads a session, and has shed the marker of whoever started it. */
  #isService(entry: ProcessEntry): boolean {
    const carries = (marker: Marker) => this.table.marked([entry], marker).length > 0;
    return entry.session === entry.pid && carries(SERVICE) && !carries(this.marker);
  }

  #couldDescend({ pid, start }: ProcessEntry): boolean {
    const isAncestor = pid === this.ancestor.pid && start === this.ancestor.start;
    return start >= this.#since && !isAncestor && pid !== process.pid;
  }

  #identity({ pid, start }: ProcessEntry): Identity {
    return { pid, start, boot: this.ancestor.boot };
  }
}
