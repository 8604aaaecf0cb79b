/** What running the tests across the change showed: the base's on the change's code, and the change's on the base's. */
export interface Proof {
  baseTests: 'untouched' | 'passed' | 'failed';
  newTests: 'none' | 'red_on_base' | 'green_on_base';
  /** Names of the base's tests that now fail, are skipped or are gone. */
  lost: string[];
  /** All of it in a line: "The base's 212 tests pass on this change. Its 3 new tests fail without it." */
  summary: string;
}

/** Whether the tests that were there before still stand behind the change. */
export const holds = ({ baseTests, lost }: Proof): boolean => baseTests !== 'failed' && lost.length === 0;
