// The words and colours for where work stands. The client says which state it is in.
import type { BoardTask } from '../../../domain/board.js';
import type { Run } from '../../../domain/run.js';
import { PHASE_NAMES } from '../../../domain/stages.js';
import { type Mark, outcomeMark } from '../../../domain/words.js';

export interface Standing {
  name: string;
  mark: Mark | 'landed';
}

export const STATES: Record<BoardTask['state'], Standing> = {
  landed: { name: 'Landed', mark: 'landed' },
  ready: { name: 'Ready', mark: 'good' },
  running: { name: 'Running', mark: 'busy' },
  question: { name: 'Needs your answer', mark: 'warn' },
  stale: { name: 'Stale', mark: 'warn' },
  failed: { name: 'Failed', mark: 'bad' },
  blocked: { name: 'Blocked', mark: 'none' },
  waiting: { name: 'Waiting', mark: 'none' },
  discarded: { name: 'Discarded', mark: 'none' },
};

export const BEING_MERGED: Standing = { name: 'Being merged', mark: 'busy' };

export const NOT_CHOSEN: Standing = { name: 'Not chosen', mark: 'none' };

const capitalised = (word: string) => word.replace('_', ' ').replace(/./, (first) => first.toUpperCase());

export function standingOfTask(task: Pick<BoardTask, 'state' | 'status' | 'phase' | 'round' | 'waiting'>): Standing {
  const { state, status, phase, round, waiting } = task;
  if (state === 'running' && waiting) return STATES.waiting;
  if (state === 'running' && phase)
    return { name: `${PHASE_NAMES[phase]}${round && round > 1 ? `, round ${round}` : ''}`, mark: 'busy' };
  if (state === 'failed' && status === 'shipped') return { name: 'Not merged', mark: 'bad' };
  if (state === 'failed' || status === 'already_done') return { ...STATES[state], name: capitalised(status) };
  return STATES[state];
}

export type Stands = Pick<Run, 'mode' | 'state' | 'phase' | 'round' | 'waiting' | 'outcome' | 'supersededBy' | 'merge'>;

/** A run that has been retried, a review and a merge have only their own outcome. */
export function standingOfRun({ mode, state, outcome, supersededBy, merge, ...going }: Stands): Standing {
  if (!outcome) return standingOfTask({ ...going, state: 'running', status: 'running' });
  if (merge?.left.length) return { name: merge.merged.length > 0 ? 'Partly merged' : 'Not merged', mark: 'bad' };
  if (merge) return { name: 'Merged', mark: 'landed' };
  if (supersededBy) return { name: 'Retried', mark: 'none' };
  if (mode === 'plan' && outcome.status === 'shipped' && state !== 'discarded')
    return { name: 'Planned', mark: 'good' };
  if (!state) return { name: capitalised(outcome.status), mark: outcomeMark(outcome) };
  if (state === 'ready') return { name: 'Ready', mark: outcomeMark(outcome) };
  return standingOfTask({ ...going, phase: null, state, status: outcome.status });
}
