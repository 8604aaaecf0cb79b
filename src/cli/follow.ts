import { setTimeout as sleep } from 'node:timers/promises';
import type { RunHandle, TranscriptEntry } from '../client/api.js';
import { isStalled } from '../client/stalled.js';
import { codeOf, messageOf } from '../domain/errors.js';
import type { RunEvent } from '../domain/events.js';
import { exitCodeOf } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import { animate, canAnimate } from './animate.js';
import type { View } from './options.js';
import { lookOf, note, print, printDocument } from './output.js';
import { eventLog } from './render/event-line.js';
import { activityOf, liveView } from './render/live.js';
import { header, report } from './render/report.js';
import { oneLine } from './render/text.js';
import { timeline } from './render/timeline.js';

interface Watch {
  handle: RunHandle;
  run: Run;
  out: NodeJS.WriteStream;
  /** What Ctrl-C does. */
  hint: string;
  signal: AbortSignal;
}

/** Shows a run until it has ended, prints its report, and sets the outcome's exit code. */
export async function follow(handle: RunHandle, { json, document, hint, signal }: View): Promise<void> {
  const out = json ? process.stderr : process.stdout;
  const failed = new AbortController();
  const result = handle.result({ signal });
  result.catch((error) => failed.abort(error));

  const run = await handle.status();
  out.write(`${header(run, lookOf(out)).join('\n')}\n`);
  const watch = { handle, run, out, hint, signal: failed.signal };
  await (canAnimate(out) ? watchLive : watchLines)(watch).catch((error) => {
    if (codeOf(error) !== 'elsewhere') throw error;
    note(messageOf(error));
    return watchStatus(watch);
  });

  const ended = await result;
  process.exitCode = exitCodeOf(ended.outcome);
  await (json ? printDocument(ended, { document }) : print(['', ...report(ended, lookOf())]));
}

async function watchLines({ handle, out, signal }: Watch): Promise<void> {
  const lineOf = eventLog();
  for await (const event of handle.events({ signal })) {
    const line = lineOf(event);
    if (line) out.write(`${line}\n`);
  }
}

/** Of a run on another host, only its phase is known here. */
async function watchStatus({ handle, run, out, signal }: Watch): Promise<void> {
  const { host: first } = run;
  for (let shown = ''; !run.outcome; run = await handle.status().catch(() => run)) {
    const round = run.round > 0 ? `round ${run.round}: ` : '';
    const moved = run.host && run.host !== first ? `, now on ${run.host}` : '';
    const line = oneLine(`${round}${run.phase}${moved}${run.waiting ? `. ${run.waiting.message}` : ''}`);
    if (line !== shown) out.write(`${line}\n`);
    shown = line;
    await sleep(1000, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}

async function watchLive({ handle, run, out, hint, signal }: Watch): Promise<void> {
  const events: RunEvent[] = [];
  const activity = new Map<TranscriptEntry['launch'], string>();
  const over = new AbortController();
  let eventsSeen = 0;

  const readEvents = async () => {
    for await (const event of handle.events({ signal })) events.push(event);
  };
  const readActivity = async () => {
    for await (const entry of handle.transcript({ latest: true, signal: over.signal })) {
      const doing = activityOf(entry);
      if (doing) activity.set(entry.launch, doing);
    }
  };
  const draw = async () => {
    // No event tells that the service, which this command revives, is back.
    if (events.length > eventsSeen || isStalled(run)) {
      eventsSeen = events.length;
      run = await handle.status();
    }
    return liveView({ run, events, activity, hint }, lookOf(out), out.rows);
  };

  // The view is whole without the transcript, so trouble in reading that does not end it.
  readActivity().catch(() => {});
  await animate(out, draw, readEvents()).finally(() => over.abort());
  out.write(`${timeline(events, lookOf(out)).join('\n')}\n`);
}
