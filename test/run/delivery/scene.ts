import { existsSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { Home } from '../../../dist/store/home.js';
import { RunFolder } from '../../../dist/store/run-folder.js';
import { ScriptedGitHub } from '../../forge/github/scripted-github.js';
import { eventsOf, eventually, script } from '../../world/index.js';

export const read = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : undefined);

/** Waits until a run says that it waits for something that matches. */
export const waitsFor = (run, pattern) =>
  eventually(async () => {
    const { waiting, outcome } = await run.status();
    if (outcome) throw new Error(`The run has ended: ${JSON.stringify(outcome)}`);
    return pattern.test(waiting?.message ?? '');
  });

export const deliveries = (world, run) => eventsOf(world, run, 'delivery.finished');

/** A PATH whose git, given a command line that matches `pattern`, does its work and then waits at the gate. */
export async function pathPausingAfter(world, pattern, gate) {
  const bin = world.path('bin');
  await mkdir(bin);
  const lines = ['#!/bin/bash', `PATH='${world.env.PATH}'`, 'git "$@"; code=$?'];
  await writeFile(
    join(bin, 'git'),
    [...lines, `if [[ "$*" =~ ${pattern} ]]; then ${gate.wait}; fi`, 'exit $code'].join('\n'),
    {
      mode: 0o755,
    },
  );
  return `${bin}:${world.env.PATH}`;
}

/** Gives a checkout a bare `origin`, and answers with its path and a second person's clone of it. */
export async function withOrigin(world, repo) {
  const origin = world.path('origin.git');
  await repo.git('clone', '--bare', repo.dir, origin);
  await repo.git('remote', 'add', 'origin', origin);
  const colleague = new repo.constructor(world, world.path('colleague'));
  await repo.git('clone', origin, colleague.dir);
  return { origin, colleague, atOrigin: (...args) => repo.git('--git-dir', origin, ...args) };
}

/** Has the colleague put a commit on one of origin's branches. */
export async function pushTo(colleague, branch, files) {
  await colleague.git('fetch', 'origin', branch);
  await colleague.git('checkout', '--detach', 'FETCH_HEAD');
  const commit = await colleague.commit(files, "A colleague's change");
  await colleague.git('push', 'origin', `HEAD:refs/heads/${branch}`);
  return commit;
}

/** Answers with a maker of checkouts that deliver by pull request, each with an origin and a GitHub of its own. */
export function useGitHubs(world) {
  const open = [];
  afterAll(() => Promise.all(open.map((it) => it.close())));

  return async ({ coder = 'echo $GAFFER_RUN_ID $GAFFER_ROUND >> work', files, env: more, ...config } = {}) => {
    const prompts = world.path('prompts');
    const agent = script(`cat > ${prompts}.$GAFFER_ROUND; ${coder}`);
    const repo = await world.repo({ files, config: { agent, deliver: 'pr', ...config } });
    const remote = await withOrigin(world, repo);
    const github = await ScriptedGitHub.start(remote.origin);
    const env = { ...github.env, ...more };
    const gaffer = (...args) => world.gaffer(args, { cwd: repo.dir, env });
    const json = (...args) => world.json(args, { cwd: repo.dir, env });
    const begin = async (...args) => {
      const { id } = await json(...args, '--detach');
      const folder = new RunFolder(new Home(world.env), id);
      return {
        id,
        status: () => folder.view(),
        events: (type) => folder.events.of(type),
        result: () => eventually(() => folder.custody !== 'held' && folder.view()),
        retry: (...text) => begin('retry', id, ...text),
      };
    };
    open.push(github);
    return {
      ...{ repo, github, gaffer, json, ...remote },
      start: (...flags) => begin('run', 'Do the task.', ...flags),
      prompt: (round) => read(`${prompts}.${round}`),
      /** Waits until Gaffer has asked for the checks of a pull request's `count`th commit, and answers with that commit. */
      watched: (count = 1) =>
        eventually(() => {
          const commits = github.requests.flatMap(({ path }) => /^commits\/(\w+)\/status$/.exec(path)?.[1] ?? []);
          return [...new Set(commits)].filter((commit) => github.headsShown.has(commit))[count - 1];
        }),
    };
  };
}
