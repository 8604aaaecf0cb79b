import { randomUUID } from 'node:crypto';
import type { GafferError } from '../../domain/errors.js';
import { codeOf, invalidInput, refused } from '../../domain/errors.js';
import type { EventOf } from '../../domain/events.js';
import { inMiB, LIMITS } from '../../domain/limits.js';
import { appendLine } from '../../files/lines.js';
import { launchFiles, readExit } from '../../process/launch.js';
import { faceOf } from '../../store/contest.js';
import { OpenRun } from '../open-run.js';
import { keepOriginal } from './originals.js';

/** The coder's launch, while it has not exited and the run is not ending. */
export function runningCoder(run: OpenRun): EventOf<'agent.started'> | undefined {
  const coder = run.events.of('agent.started').findLast(({ role }) => role === 'coder');
  const isOpen = !run.folder.has('ending') && Date.now() < run.deadline;
  return coder && isOpen && !readExit(run.launchDir(coder.launch)) ? coder : undefined;
}

/** The runs that a person's steer is for: all the rivals until one is chosen. */
export function hearersOf(run: OpenRun): OpenRun[] {
  if (!run.folder.contest) return [run];
  const face = new OpenRun(faceOf(run.folder));
  return face.folder.has('rivals') ? face.rivals() : [face];
}

/** Hands guidance to the running coders. `id` makes a repeated delivery of the same steer harmless. */
export function steer(run: OpenRun, text: string, from: 'user' | 'supervisor', id: string = randomUUID()): void {
  if (!text.trim()) throw invalidInput('A steer needs some text.');
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    throw invalidInput(`A steer can be at most ${inMiB(LIMITS.taskBytes)}.`);
  }
  if (from === 'user' && run.folder.contest) steerRivals(run, text, id);
  else steerCoder(run, text, from, id);
}

function steerRivals(run: OpenRun, text: string, id: string): void {
  if (run.lead.events.has('steer.delivered', id)) return;
  const hearers = hearersOf(run);
  const deaf = hearers.filter((rival) => !isSteered(rival, text, id));
  if (deaf.length === hearers.length) throw refusal(run);
  // It is part of the task for them too: their next round and their reviewers are told it.
  for (const rival of [...deaf.filter(({ isOpen }) => isOpen), run.lead]) {
    keepOriginal(rival, text);
    rival.record({ type: 'steer.delivered', round: rival.folder.view().round, from: 'user', text }, id);
  }
}

function isSteered(rival: OpenRun, text: string, id: string): boolean {
  try {
    steerCoder(rival, text, 'user', id);
    return true;
  } catch (error) {
    if (codeOf(error) === 'refused') return false;
    throw error;
  }
}

function steerCoder(run: OpenRun, text: string, from: 'user' | 'supervisor', id: string): void {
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
