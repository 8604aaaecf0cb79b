import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { stringify } from 'smol-toml';
import { packageFile } from '../../dist/files/package.js';
import { Repo } from '../../test/world/repo.js';
import { check, script } from '../../test/world/scripts.js';
import { ratioRow } from '../rows.js';
import { interleaved, timed } from '../timing.js';

const SETUP = 'npm ci --ignore-scripts --no-audit --no-fund --prefer-offline';
const CHECK = 'npm run typecheck && npm run test:unit';
const CODER = 'sleep 30; echo "A note." > NOTE.md';

/** Gaffer's own repository, with its real install and its unit tests. */
export async function realProject(world, { repeats = 3 }) {
  const repo = new Repo(world, world.path('project'));
  await world.exec('git', ['clone', '--quiet', packageFile('.'), repo.dir], { reject: true });
  const config = world.path('config');
  const settings = {
    agent: script(CODER),
    setup: SETUP,
    setup_inputs: ['package*.json', 'round'],
    checks: [check(CHECK)],
    // Or one would be picked from this machine's PATH.
    reviewers: [],
  };
  await writeFile(config, stringify(settings));
  // npm keeps this machine's registry and cache, and with them its own folder on PATH.
  const npm = Object.entries(process.env).filter(([name]) =>
    /^npm_config_(registry|cache|cafile)$|_proxy$/i.test(name),
  );
  const env = { ...Object.fromEntries(npm), HOME: homedir(), PATH: process.env.PATH };
  await world.client.up();

  let round = 0;
  const gaffer = (flag) => async () => {
    const args = ['run', `Write note ${round}, with ${flag}.`, '--config', config, flag];
    const { ms, result } = await timed(() => world.json(args, { cwd: repo.dir, env }));
    assert.equal(result.outcome.status, 'shipped', result.outcome.message);
    return ms;
  };
  const plain = async () => {
    const dir = world.path('script');
    const steps = `git worktree add --quiet --detach ${dir}; cd ${dir}; ${SETUP}; ${CODER}; git add --all; git -c user.name=Bench -c user.email=bench@example.com commit --quiet --message Done; ${CHECK}; cd ..; rm -rf ${dir}`;
    return (await timed(() => world.exec('bash', ['-ec', steps], { cwd: repo.dir, env, reject: true }))).ms;
  };
  // A new base with new inputs, so that Gaffer has neither a baseline nor a set-up from before.
  const before = () => repo.commit({ round: String(++round) });
  const sides = { outside: gaffer('--no-sandbox'), inside: gaffer('--sandbox'), baseline: plain };
  const { outside, inside, baseline } = await interleaved(repeats, sides, { before });
  const measure = 'One task in a real npm project, with a 30 s coder';
  const row = { baseline, against: 'install, code and test once', atMost: 1.15 };
  return [
    ratioRow({ ...row, measure, gaffer: outside }),
    ratioRow({ ...row, measure: `${measure}, sandboxed`, gaffer: inside }),
  ];
}
