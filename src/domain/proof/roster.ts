/** The tests of one check that did not fail, as far as its report or log names them. */
export interface Roster {
  passed: string[];
  skipped: string[];
}
