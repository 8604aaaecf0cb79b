import { randomUUID } from 'node:crypto';
import type { GafferError } from '../../domain/errors.js';
import { invalidInput, refused } from '../../domain/errors.js';
import type { EventOf } from '../../domain/events.js';
import { inMiB, LIMITS } from '../../domain/limits.js';
import { appendLine } from '../../files/lines.js';
import { launchFiles, readExit } from '../../process/launch.js';
import type { OpenRun } from '../open-run.js';
import { keepOriginal } from './originals.js';

/** The coder's launch, while it has not exited and the run is not ending. */
export function runningCoder(run: OpenRun): EventOf<'agent.started'> | undefined {
  const coder = run.events.of('agent.started').findLast(({ role }) => role === 'coder');
  const isOpen = !run.folder.has('ending') && Date.now() < run.deadline;
  return coder && isOpen && !readExit(run.launchDir(coder.launch)) ? coder : undefined;
}

/** Hands guidance to the running coder. `id` makes a repeated delivery of the same steer harmless. */
export function steer(run: OpenRun, text: string, from: 'user' | 'supervisor', id: string = randomUUID()): void {
  if (!text.trim()) throw invalidInput('A steer needs some text.');
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    throw invalidInput(`A steer can be at most ${inMiB(LIMITS.taskBytes)}.`);
  }
  if (run.events.has('steer.delivered', id)) return;
  const coder = runningCoder(run);
  if (!coder) throw refusal(run);
  const dir = run.launchDir(coder.launch);
  appendLine(launchFiles(dir).inbox, { text });
  // The inbox is read a last time after the exit, so a steer that was there before it cannot be lost.
  if (readExit(dir)) throw refusal(run);
  keepOriginal(run, text);
  run.record({ type: 'steer.delivered', round: coder.round, from, text }, id);
}

function refusal({ folder }: OpenRun): GafferError {
  const { id, phase, waiting } = folder.view();
  const why = waiting ? ` ${waiting.message}` : '';
  const instead = phase === 'ended' ? ` To retry with guidance: gaffer retry ${id} "TEXT"` : '';
  return refused(`No coder is running: run ${id} is in the phase "${phase}".${why}${instead}`);
}
