import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { glob } from 'tinyglobby';
import { agentsOnPath } from './programs.js';
import { checksOf, detectHabits, runsOwnBuild } from './project.js';

/** The gaffer.toml that `gaffer init` writes. What was not found is there as a commented example. */
export async function initialConfig(root: string, env: Record<string, string>): Promise<string> {
  const habits = detectHabits(root, env);
  const { setup, inputs, test } = habits;
  const [coder, ...others] = agentsOnPath(env);
  const first = others[0] ?? coder;
  const second = others[1] ?? coder;

  const sections = [
    ["# How Gaffer works in this repository. Every key is optional: see Gaffer's docs/configuration.md."],
    [
      '# Runs in each fresh worktree, before the coder and before the checks.',
      ...setting(setup, [`setup = ${JSON.stringify(setup ?? 'make deps')}`]),
      '# Its result is used again while these files are the same. Not for a set-up that also builds your code.',
      ...setting(inputs && (await onlyInstalls(root, inputs)), [
        `setup_inputs = ${JSON.stringify(inputs ?? ['deps.lock'])}`,
      ]),
    ],
    [
      '# copy = [".env"]              # ignored files that the worktrees need',
      '# protect = ["test/golden/**"] # paths that a change may not touch',
      '# timeout = "2h"               # for the whole run',
      '# rounds = 3                   # attempts that the coder gets',
      '# budget_usd = 25              # a run that costs more is stopped',
      '# deliver = "branch"           # or "merge", "pr"',
    ],
    [
      `# The coder: claude, codex, opencode, pi, acp or command.${coder ? '' : ' None was found on PATH.'}`,
      ...setting(coder, ['[agent]', `kind = "${coder ?? 'claude'}"`]),
    ],
    [
      `# Gaffer runs the checks itself, and nothing ships until they pass.${test ? '' : ' No test command was found.'}`,
      ...setting(
        test,
        stringify({ checks: checksOf(test ? habits : { test: 'make test' }) })
          .trim()
          .split('\n'),
      ),
    ],
    [
      '# Each reviewer sees the task and the diff, and no other review.',
      ...setting(first, ['[[reviewers]]', 'name = "first"', `kind = "${first ?? 'codex'}"`]),
    ],
    setting(second, ['[[reviewers]]', 'name = "second"', `kind = "${second ?? 'claude'}"`]),
    [
      '# Set-up, checks and agents run in a sandbox, away from your files and keys. To let more in:',
      '# [sandbox]',
      '# env = ["DATABASE_URL"]',
    ],
  ];
  return `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

const setting = (found: string | boolean | undefined, lines: string[]) =>
  found ? lines : lines.map((line) => `# ${line}`);

async function onlyInstalls(root: string, inputs: string[]): Promise<boolean> {
  const files = await glob(inputs, { cwd: root, dot: true, ignore: ['**/{node_modules,.git,.venv,.yarn}/**'] });
  return !runsOwnBuild(files, files.map((file) => readFileSync(join(root, file), 'utf8')).join('\n'));
}
