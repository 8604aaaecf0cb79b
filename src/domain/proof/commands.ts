// What can be told of a shell command without running it.

const LINTER =
  /(?<![\w/.]|\s--?)(?:lint|eslint|biome|oxlint|stylelint|prettier|format|fmt|gofmt|vet|staticcheck|clippy|ruff|flake8|pylint|black|isort|rubocop|knip|shellcheck)(?![\w/.])/;
const RUNNER = /pytest|jest|vitest|mocha|--test\b|\b(?:npm|yarn|run|run-[sp]|make|just|go|cargo)(?: [\w:-]+)* test\b/;

/** A linter's opinion of the base's tests says nothing about the change's code. */
export const onlyLints = (command: string): boolean =>
  commandsIn(command).every((one) => /^cd /.test(one) || (LINTER.test(one) && !RUNNER.test(one)));

const TYPE_CHECKER =
  /(?<![\w/.])(?:(?:vue-)?tsc\b.*--noEmit|type-?check|check[:-]types|test:types|run types|mypy|pyright|tsd|xo|standard)(?![\w/.])/;

const onlyReads = (one: string): boolean =>
  (LINTER.test(one) || TYPE_CHECKER.test(one)) && !RUNNER.test(one.replace('test:types', ''));

/** Whether a simple command passes judgement on the code. */
export const judges = (one: string): boolean =>
  !/^echo |\b(?:install|add)\b/.test(one) &&
  (onlyReads(one) || RUNNER.test(one) || /\b(?:tsc|tox|nox|rspec|test|verify)\b/.test(one));

/** A chain such as `eslint . && jest`, with `true` in the place of each linter and type checker. */
export const withoutLinters = (command: string): string =>
  /[\n(){}`]/.test(command)
    ? command
    : command.replace(/(?<=^|&&)[^&]+(?=&&|$)/g, (one) =>
        onlyReads(one) && !/[;|]|^\s*cd /.test(one) && !/["']/.test(one.replace(/"[^"]*"|'[^']*'/g, ''))
          ? ' true '
          : one,
      );

const RUNS_NO_CODE =
  /^(?:true|false|:|\[\[?|test|exit|echo|printf|cat|grep|cmp|diff|ls|wc|head|tail|touch|mkdir|rm|cp|mv|sleep|cd|read|fi|done|\})(?:\s|$)|^$/;

/** False only for a command that is made of the shell's plainest words. */
export const mayRunCode = (command: string): boolean =>
  /`|\$\(/.test(command) ||
  command
    .replace(/'[^']*'|"[^"]*"|\d?>&\d/g, '_')
    .split(/[|&;\n]/)
    .some((one) => !RUNS_NO_CODE.test(one.trim().replace(/^(?:(?:if|then|else|elif|while|until|do|[!{])\s+)+/, '')));

/** Whether a command does nothing but run tests, so that its failure is theirs. A `grep` in a test file does not. */
export const onlyTests = (command: string, isTest: (path: string) => boolean): boolean =>
  commandsIn(command).every(
    (one) =>
      /^cd /.test(one) || (!/[|!]|\bgrep /.test(one) && (RUNNER.test(one) || filesRunBy([one]).programs.some(isTest))),
  );

export const commandsIn = (text: string): string[] =>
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
