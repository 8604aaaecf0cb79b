import { statSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import type { InboxLine } from '../agents/reader.js';
import type { EventOf } from '../domain/events.js';
import { clip } from '../domain/text.js';
import type { AgentEvent, TranscriptEntry } from '../domain/turn.js';
import { LineReader, readBytes } from '../files/lines.js';
import { launchFiles, readExit } from '../process/launch.js';
import type { RunFolder } from '../store/run-folder.js';

type Started = EventOf<'agent.started' | 'command.started'>;
type Piece = AgentEvent | { type: 'output'; text: string };

const CHUNK = 64 * 1024;
const RECENT_BYTES = 12_000;

/** The endings that an agent's own output cannot explain. */
const EPILOGUES: Record<string, string> = {
  stalled: 'The agent had stalled, and was ended.',
  lost: 'The agent was cut off by a crash or a restart.',
};

/** Reads what a run's processes have said, launch by launch, and later reads on from there. */
export class Transcript {
  readonly #readers = new Map<string, () => Iterable<Piece>>();
  readonly #exhausted = new Set<string>();
  readonly #explained = new Set<string>();

  constructor(
    private readonly folder: RunFolder,
    /** Passes over all but the last so many bytes of raw output. */
    private readonly latestBytes = Number.POSITIVE_INFINITY,
  ) {}

  *read(): Generator<TranscriptEntry> {
    for (const event of [...this.folder.events.all()]) {
      if (event.type === 'agent.finished') yield* this.#epilogue(event);
      if (event.type !== 'agent.started' && event.type !== 'command.started') continue;
      const { launch } = event;
      if (this.#exhausted.has(launch)) continue;
      const hasExited = readExit(this.folder.path('launches', launch));
      const reader = this.#readers.get(launch) ?? readerOf(this.folder, event, this.latestBytes);
      this.#readers.set(launch, reader);
      for (const piece of reader()) yield { source: sourceOf(event), launch, ...piece };
      if (hasExited) this.#exhausted.add(launch);
    }
  }

  *#epilogue(event: EventOf<'agent.finished'>): Generator<TranscriptEntry> {
    const { launch, result } = event;
    const message = EPILOGUES[result];
    if (!message || this.#explained.has(launch)) return;
    this.#explained.add(launch);
    yield { source: sourceOf(event), launch, type: 'notice', message };
  }
}

/** A run's transcript, with those of its contest and, for a run that holds one, of all its rivals. */
export class Transcripts {
  readonly #byRun = new Map<string, Transcript>();

  constructor(
    private readonly own: RunFolder,
    private readonly latestBytes?: number,
  ) {}

  *read(): Generator<TranscriptEntry> {
    const { own } = this;
    for (const run of new Set([own.contest ?? own, own, ...own.rivals])) {
      const transcript = this.#byRun.get(run.id) ?? new Transcript(run, this.latestBytes);
      this.#byRun.set(run.id, transcript);
      const rival = own.read('rivals')?.find(({ runId }) => runId === run.id);
      for (const entry of transcript.read()) {
        if (run === own) yield entry;
        else
          yield {
            ...entry,
            source: rival ? `${rival.name}: ${entry.source}` : entry.source,
            launch: `${run.id}/${entry.launch}`,
          };
      }
    }
  }
}

/** The end of one agent's transcript, as text. */
export function recentActivity(folder: RunFolder, agent: Started): string {
  let recent = '';
  for (const piece of readerOf(folder, agent, RECENT_BYTES)()) {
    if (piece.type === 'output') recent += piece.text;
    if (piece.type === 'text') recent += `${piece.text}\n`;
    if (piece.type === 'steered') recent += `[steered] ${piece.text}\n`;
    if (piece.type === 'tool.started') recent += `[${piece.name}] ${clip(piece.input, 500)}\n`;
    if (piece.type === 'tool.finished') recent += `[${piece.failed ? 'failed' : 'done'}] ${clip(piece.output, 500)}\n`;
    recent = recent.slice(-RECENT_BYTES);
  }
  return recent;
}

export function lastOutputAt(folder: RunFolder, agent: Started): number {
  const { stdout, stderr } = launchFiles(folder.path('launches', agent.launch));
  const times = [stdout, stderr].map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return Math.max(Date.parse(agent.at), ...times);
}

export function sourceOf(event: Started | EventOf<'agent.finished'>): string {
  const role = event.type === 'command.started' ? event.purpose : event.role;
  const who = event.name === role ? role : `${role} ${event.name}`;
  return event.round === 0 ? `${who}, on the base` : `${who}, round ${event.round}`;
}

function readerOf(folder: RunFolder, event: Started, latestBytes: number): () => Iterable<Piece> {
  const { stdout, stderr, inbox } = launchFiles(folder.path('launches', event.launch));
  if (event.type === 'agent.started' && event.kind !== 'command') {
    const lines = new LineReader<AgentEvent>(stdout);
    return () => lines.read();
  }
  const outputs = [stdout, stderr].map((file) => outputReader(file, latestBytes));
  const steers = new LineReader<InboxLine>(inbox);
  return function* () {
    for (const output of outputs) yield* output();
    for (const { text } of steers.read()) if (text !== undefined) yield { type: 'steered', text };
  };
}

function outputReader(file: string, latestBytes: number) {
  const decoder = new StringDecoder();
  let offset = 0;
  return function* (): Generator<Piece> {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    for (offset = Math.max(offset, size - latestBytes); offset < size; offset = Math.min(offset + CHUNK, size)) {
      yield { type: 'output', text: decoder.write(readBytes(file, offset, Math.min(CHUNK, size - offset))) };
    }
  };
}
