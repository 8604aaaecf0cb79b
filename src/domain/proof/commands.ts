// What can be told of a shell command without running it.

const LINTER =
  /(?<![\w/.]|\s--?)(?:lint|eslint|biome|oxlint|stylelint|prettier|format|fmt|gofmt|vet|staticcheck|clippy|ruff|flake8|pylint|black|isort|rubocop|knip|shellcheck)(?![\w/.])/;
const RUNNER = /pytest|jest|vitest|mocha|--test\b|\b(?:npm|yarn|run|run-[sp]|make|just|go|cargo)(?: [\w:-]+)* test\b/;

/** A linter's opinion of the base's tests says nothing about the change's code. */
export const onlyLints = (command: string): boolean =>
  commandsIn(command).every((one) => /^cd /.test(one) || (LINTER.test(one) && !RUNNER.test(one)));

/** Whether a command does nothing but run tests, so that its failure is theirs. A `grep` in a test file does not. */
export const onlyTests = (command: string, isTest: (path: string) => boolean): boolean =>
  commandsIn(command).every(
    (one) =>
      /^cd /.test(one) || (!/[|!]|\bgrep /.test(one) && (RUNNER.test(one) || filesRunBy([one]).programs.some(isTest))),
  );

const commandsIn = (text: string): string[] =>
  text
    .split(/&&|\|\||[;\n]/)
    .map((one) => one.trim())
    .filter(Boolean);

/** A command's words, with paths as git writes them. */
export const wordsIn = (command: string): string[] =>
  command
    .split(/[\s"'`=;&|()<>]+/)
    .map((word) => word.replace(/^@?(\.\/)+/, ''))
    .filter(Boolean);

/** Whether a word is this path, from the top folder or from one that the command has entered. */
export const isPathOf = (word: string, path: string): boolean => path === word || path.endsWith(`/${word}`);

const PROGRAM =
  /(?:^|[\s(])(?:(?:ba|z|da)?sh|source|node|tsx|ts-node|bun|python[\d.]*|ruby|perl|php)(?: +-\S+)* +["']?([^\s"'|)]+)|^(?:\w+=\S* +)*@?["']?([\w.-]*\/[^\s"']+)/g;
const LOADED = /\s(?:--config|--require|--import|--setupFiles\w*|--test-reporter|-c|-r|-p)[= ]["']?([^\s"']+)/g;

/** The files that commands run as programs, and those that they have a runner load. */
export function filesRunBy(commands: string[]): { programs: string[]; loaded: string[] } {
  const simple = commands.flatMap(commandsIn);
  const found = (among: string[], pattern: RegExp) =>
    among.flatMap((one) => [...one.matchAll(pattern)].flatMap((match) => wordsIn(match[1] ?? match[2] ?? '')));
  const ofRunners = simple.filter((one) => /test|jest|mocha|\bava\b/.test(one) && !/\btsc\b/.test(one));
  return { programs: found(simple, PROGRAM), loaded: found(ofRunners, LOADED) };
}

/** A check may also run the product itself, or build it. A script that tests says so in its name or its text. */
export function isTestScript(path: string, text: string): boolean {
  const name = path.split('/').at(-1) ?? '';
  if (/test|spec|check|verify|^ci\b/i.test(name)) return true;
  return (
    !/build|compile|generate|install|setup/i.test(name) &&
    /(?<![.\w])(?:tests?|pytest|jest|vitest|mocha|assert)\b/.test(text)
  );
}
