// A test that reads a variable may skip itself without it, and then passes whatever the code does.
import { configuresRunner, testFiles } from '../../domain/proof/test-files.js';
import { refusalOf } from '../../domain/sandbox.js';
import { some } from '../../domain/text.js';
import { isWithheld, readsVariable } from '../../sandbox/variables.js';
import type { OpenRun } from '../open-run.js';

type Tested = Pick<OpenRun, 'config' | 'env' | 'git'> & { spec: { base: { commit: string } } };

/** Spares a large repository the search of all its files. */
const LIKELY = ['*[Tt]est*', '*spec*', '*e2e*', '*.cy.*', '*.bats', '*.rs'];

/** The submitter's variables that the base's tests read, and that the sandbox keeps from the checks. */
export async function withheldFromTests({ config, env, git, spec }: Tested): Promise<string[]> {
  const { sandbox, checks } = config;
  if (!sandbox || checks.length === 0) return [];
  const names = Object.keys(env).filter((name) => isWithheld(name, env[name] as string, sandbox.env));
  if (names.length === 0) return [];
  const { commit } = spec.base;
  const args = ['grep', '-zIE', '[Ee]nv|ENV|[$][{]?[A-Z]|cfg[(]test', commit, '--', ...(config.tests ? [] : LIKELY)];
  const { stdout } = await git.run(args, { answers: [1], env: { GIT_LITERAL_PATHSPECS: '0' } });
  const lines = stdout.split('\n').map((line) => line.slice(commit.length + 1).split('\0') as [string, string?]);
  const isTest = testFiles(config.tests);
  const withOwnTests = new Set(lines.flatMap(([path, text]) => (text?.includes('#[cfg(test)]') ? path : [])));
  const texts = [
    ...lines.flatMap(([path, text = '']) =>
      withOwnTests.has(path) || isTest(path) || configuresRunner(path, text) ? text : [],
    ),
    ...checks.map(({ command }) => command),
  ];
  return names.filter((name) => texts.some((text) => readsVariable(text, name)));
}

export async function warnOfWithheld(run: OpenRun): Promise<void> {
  const names = await withheldFromTests(run);
  if (!run.config.sandbox || names.length === 0) return;
  const what = `${some(names)}, which the tests read and may skip without`;
  run.warn({ kind: 'sandbox_denied', message: refusalOf(what, run.config.sandbox, 'env', ...names) });
}
