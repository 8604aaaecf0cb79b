import { statSync } from 'node:fs';
import { GafferError } from '../domain/errors.js';
import type { Log, LogPart, LogRange } from '../domain/log.js';
import type { AgentEvent } from '../domain/turn.js';
import { lineStart, parseLines, readBytes } from '../files/lines.js';
import { launchFiles, readExit } from '../process/launch.js';
import type { RunFolder } from '../store/run-folder.js';
import { sourceOf } from './transcript.js';

const DEFAULT_LENGTH = 64 * 1024;
/** A longer line is cut. Plain output survives that, and an agent's event does not. */
const LONGEST_LINE = { output: 4096, events: 2 ** 21 };

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** One log for each process, in the order of their starts, and another for a `command` agent that wrote to stderr. */
export const logsOf = (run: RunFolder): Log[] => describe(run).map(({ log }) => log);

/** Takes as long for a part of a huge log as for a small one. `name` may be any text. */
export function readLog(run: RunFolder, name: string, range: LogRange = {}): LogPart {
  const found = describe(run).find(({ log }) => log.name === name);
  if (!found) throw new GafferError('not_found', `Run ${run.id} has no log ${JSON.stringify(name)}.`);
  const { log, launch, holds } = found;
  const { path, size, source } = log;
  const { from: given = 0, length = DEFAULT_LENGTH } = range;
  const start = given < 0 ? Math.max(0, size + given) : given;
  const snap = (at: number) => Math.min(size, at >= size ? size : lineStart(path, at, LONGEST_LINE[holds]));
  const [from, to] = [snap(start), snap(start + length)];
  const text = readBytes(path, from, to - from).toString();
  const pieces = holds === 'events' ? parseLines<AgentEvent>(text) : text ? [{ type: 'output' as const, text }] : [];
  return { from, to, size, entries: pieces.map((piece) => ({ source, launch, ...piece })) };
}

function describe(run: RunFolder): { log: Log; launch: string; holds: keyof typeof LONGEST_LINE }[] {
  return run.events.all().flatMap((event) => {
    if (event.type !== 'agent.started' && event.type !== 'command.started') return [];
    const { launch, round } = event;
    const dir = run.path('launches', launch);
    const { stdout, stderr } = launchFiles(dir);
    const role = event.type === 'agent.started' ? event.role : event.purpose;
    const holds = event.type === 'agent.started' && event.kind !== 'command' ? 'events' : 'output';
    const running = !run.has('outcome') && !readExit(dir);
    const log = { name: launch, source: sourceOf(event), role, round, path: stdout, size: sizeOf(stdout), running };
    const errors = { ...log, name: `${launch}.stderr`, source: `${log.source}, stderr`, path: stderr };
    const size = holds === 'output' ? sizeOf(stderr) : 0;
    return (size > 0 ? [log, { ...errors, size }] : [log]).map((each) => ({ log: each, launch, holds }));
  });
}
