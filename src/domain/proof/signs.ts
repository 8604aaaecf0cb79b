// What the end of a log says about why a check failed, where its counts do not.

const anyOf = (...signs: RegExp[]) => new RegExp(signs.map(({ source }) => source).join('|'), 'm');

/** The tests could not be compiled or imported. */
export const DID_NOT_LOAD = anyOf(
  /Cannot find (?:module|package)|does not provide an export named|Named export '.*' not found/,
  /Test suite failed to run|Failed to (?:load|resolve)|error TS\d+/,
  /ModuleNotFoundError|ImportError|during collection/,
  /could not compile|\[(?:build|setup) failed\]|COMPILATION ERROR|\.java:\d+: error: |\bSyntaxError: /,
);

/** The runner gave up, so the tests that it does not name may never have run. */
export const GAVE_UP = anyOf(
  /could not compile|to rerun pass `|\[(?:build|setup) failed\]|^panic: |COMPILATION ERROR/,
  /Interrupted: \d+ error|stopping after \d+ failure|Test Suites: .* \d+ of \d+ total/,
);

/** There were no tests to run, or no script to run them with, as before a project's first tests. */
export const FOUND_NO_TESTS = anyOf(
  /No tests? (?:files )?found|no tests ran|\d+ deselected in |^Could not find '|no test target named/,
  /Missing script|no test specified|Command "[^"]+" not found|No rule to make target ['`][\w-]+'\. /,
);

export const COVERAGE_FELL_SHORT = anyOf(
  /[Cc]overage.*(?:not me+t|does not meet)|Required test coverage .* not reached|Coverage failure/,
);
