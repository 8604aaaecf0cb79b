import { randomUUID } from 'node:crypto';
import { GafferError } from '../../domain/errors.js';
import type { EventOf } from '../../domain/events.js';
import { inMiB, LIMITS } from '../../domain/limits.js';
import { appendLine } from '../../files/lines.js';
import { launchFiles, readExit } from '../../process/launch.js';
import type { OpenRun } from '../open-run.js';

/** The coder's launch, while it has not exited and the run is not ending. */
export function runningCoder(run: OpenRun): EventOf<'agent.started'> | undefined {
  const coder = run.events.of('agent.started').findLast(({ role }) => role === 'coder');
  return coder && !run.folder.has('ending') && !readExit(run.launchDir(coder.launch)) ? coder : undefined;
}

/** Hands guidance to the running coder. `id` makes a repeated delivery of the same steer harmless. */
export function steer(run: OpenRun, text: string, from: 'user' | 'supervisor', id: string = randomUUID()): void {
  if (!text.trim()) throw new GafferError('invalid_input', 'A steer needs some text.');
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    throw new GafferError('invalid_input', `A steer can be at most ${inMiB(LIMITS.taskBytes)}.`);
  }
  if (run.events.has('steer.delivered', id)) return;
  const coder = Date.now() < run.deadline && runningCoder(run);
  if (!coder) {
    const { phase, waiting } = run.folder.view();
    const why = waiting ? ` ${waiting.message}` : '';
    throw new GafferError('refused', `No coder is running: run ${run.spec.id} is in the phase "${phase}".${why}`);
  }
  appendLine(launchFiles(run.launchDir(coder.launch)).inbox, { text });
  run.record({ type: 'steer.delivered', round: coder.round, from, text }, id);
}
