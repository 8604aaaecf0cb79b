import type { RunBoardResult } from './board-interface.js';
import { succeeded } from './outcome.js';
import type { Run } from './run.js';

/** What Temporal indexes of a run or a board. All are of the type Keyword. */
export const SEARCH_ATTRIBUTES = [
  'GafferRun',
  'GafferRepo',
  'GafferTask',
  'GafferPhase',
  'GafferStatus',
  'GafferHost',
] as const;

export type SearchAttribute = (typeof SEARCH_ATTRIBUTES)[number];

/** The width of a Keyword column in Temporal's SQL stores. */
const LONGEST = 255;

/** Text as it is indexed, and so as it must be searched for. Of a long path, the end says the most. */
export function keyword(text: string): string {
  const characters = [...text.replace(/[\p{Cc}\p{Cs}]/gu, ' ')];
  return characters.length > LONGEST ? `…${characters.slice(1 - LONGEST).join('')}` : characters.join('');
}

/** An attribute is empty while it is not known, as the host is before admission. */
export const searchAttributesOf = (run: Run): Record<SearchAttribute, string> => ({
  GafferRun: keyword(run.id),
  GafferRepo: keyword(run.repo),
  GafferTask: keyword(run.task.id),
  GafferPhase: run.phase,
  GafferStatus: run.outcome?.status ?? 'active',
  GafferHost: keyword(run.host),
});

export const attributesOfLiveBoard = (board: Pick<Run, 'id' | 'repo' | 'host'>) => ({
  GafferRun: keyword(board.id),
  GafferRepo: keyword(board.repo),
  GafferStatus: 'active',
  GafferHost: keyword(board.host),
});

export function attributesOfEndedBoard({ tasks }: RunBoardResult, stopped: boolean) {
  const unsuccessful = stopped ? 'stopped' : 'unresolved';
  return { GafferPhase: 'ended', GafferStatus: Object.keys(tasks).every(succeeded) ? 'shipped' : unsuccessful };
}
