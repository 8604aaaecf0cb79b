/** A line of the change. */
export interface Place {
  file: string;
  line: number;
}

/** How many of the changed stretches of code the tests ran, and where each of the others begins. */
export interface Reach {
  ran: number;
  of: number;
  missed: Place[];
}

/** A fault that was put into a changed line, and that no test noticed. */
export interface Survivor extends Place {
  /** Such as "> to >=". */
  change: string;
  /** The whole suite had no time to run with it, so a test further off may notice it. */
  nearestOnly?: boolean;
}

/** A line of the base's tests, and the line in its place, if there is one. */
export interface ChangedAssertion {
  file: string;
  line: number | null;
  before: string;
  after: string | null;
}

/** A way in which the evidence falls short. */
export type Gap =
  | 'weakened'
  | 'no_code'
  | 'unknown_language'
  | 'reach_unmeasured'
  | 'unreached'
  | 'no_failing_test'
  | 'new_test_skipped'
  | 'sandbox_skip'
  | 'no_canary'
  | 'no_mutant_killed'
  | 'hidden_tests_failed'
  | 'exam_failed';

/** What the tests show of a change. A proof by version 0.2 has no `reach`, `survivors` or `missing`. */
export interface Proof {
  baseTests: 'untouched' | 'passed' | 'failed';
  newTests: 'none' | 'red_on_base' | 'green_on_base';
  /** Names of the base's tests that now fail, are skipped or are gone. */
  lost: string[];
  /** Where tests were lost: what they claimed, and what they claim now. */
  assertions?: ChangedAssertion[];
  /** Null if it could not be measured. */
  reach?: Reach | null;
  survivors?: Survivor[];
  /** The task's hidden tests. */
  hidden?: 'passed' | 'failed' | 'none';
  missing?: Gap[];
  /** The log of the first check that failed with the base's tests or settings. */
  log?: string;
  /** All of it in a line: "The base's 212 tests pass on this change. Its 3 new tests fail without it." */
  summary: string;
}

/** Whether the tests that were there before still stand behind the change. */
export const holds = ({ baseTests, lost }: Proof): boolean => baseTests !== 'failed' && lost.length === 0;

/** Whether nothing that judges the work was weakened, the tests ran all of the changed code, and one fails without it. */
export const earnsVerified = (proof: Proof | null | undefined): boolean => proof?.missing?.length === 0;

/** The lines that the tests say nothing of, and what is to be said on each. */
export const untestedIn = (proof: Proof | null): (Place & { text: string })[] => [
  ...(proof?.reach?.missed ?? []).map((place) => ({ ...place, text: 'No test runs this code.' })),
  ...(proof?.survivors ?? []).map(({ file, line, change, nearestOnly }) => ({
    file,
    line,
    text: `${nearestOnly ? 'None of the nearest tests' : 'No test'} fails if this is changed: ${change}`,
  })),
];

/** As in a diff, under the name of each file. */
export const assertionLines = (assertions: ChangedAssertion[]): string[] =>
  assertions.flatMap(({ file, before, after }, index) => [
    ...(assertions[index - 1]?.file === file ? [] : [file]),
    `- ${before}`,
    ...(after === null ? [] : [`+ ${after}`]),
  ]);
