// Installs what the tests drive and package.json cannot hold: the agent programs, the sandbox's, a browser, test runners,
// Gitea and git's friends.
import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa, execaSync } from 'execa';
import which from 'which';
import { unpackDebian } from './unpack-debian.js';

const pinned = fileURLToPath(new URL('../test/agents/programs', import.meta.url));
const tools = fileURLToPath(new URL('../.tools', import.meta.url));
const run = execa({ stdio: ['ignore', 'ignore', 'inherit'] });

const SANDBOX = [
  { name: 'bwrap', debian: 'bubblewrap', conda: 'bubblewrap' },
  { name: 'socat', debian: 'socat', conda: 'socat' },
  { name: 'ip', debian: 'iproute2', also: ['/usr/sbin/ip'] },
];

/** The tests find each of these in .tools/bin, under its name. */
const PROGRAMS = [
  { name: 'git-lfs', debian: 'git-lfs', conda: 'git-lfs' },
  { name: 'git-crypt', debian: 'git-crypt', conda: 'git-crypt' },
  { name: 'ssh-keygen', debian: 'openssh-client', conda: 'openssh' },
  ...(process.platform === 'linux' ? SANDBOX : []),
  { name: 'curl', debian: 'curl', conda: 'curl' },
  { name: 'openssl', debian: 'openssl', conda: 'openssl' },
  { name: 'gitea', conda: 'gitea' },
  { name: 'mvn', debian: 'maven', conda: 'maven' },
  { name: 'go', debian: 'golang-go', conda: 'go-nocgo' },
  { name: 'pytest', debian: 'python3-pytest', conda: 'pytest', manager: 'pyenv' },
  { name: 'java', debian: 'default-jdk-headless', conda: 'openjdk' },
  { name: 'javac', debian: 'default-jdk-headless', conda: 'openjdk' },
  { name: 'cargo', debian: 'cargo', conda: 'rust', manager: 'rustup' },
  { name: 'rustc', debian: 'rustc', conda: 'rust', manager: 'rustup' },
  { name: 'rustdoc', debian: 'rustc', conda: 'rust', manager: 'rustup' },
  {
    name: 'chromium',
    debian: 'chromium',
    unpacked: { packages: ['chromium', 'chromium-common'], program: 'usr/lib/chromium/chromium' },
    also: ['chromium-browser', 'google-chrome', '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'],
  },
];

/** `wanted` is a set of programs' names, and of "agents", "recent-git" and "managers". */
export async function installTools(wanted) {
  if (wanted.has('agents')) await installAgents();
  await linkPrograms(PROGRAMS.filter(({ name }) => wanted.has(name)));
  if (wanted.has('recent-git')) await linkRecentGit().catch(warn);
  if (wanted.has('managers')) await installManagers().catch(warn);
}

async function installAgents() {
  const folder = join(tools, 'agents');
  // Written last, and inside node_modules, so that neither a broken-off install nor a deleted one counts.
  const receipt = join(folder, 'node_modules', '.installed');
  const wanted = `${process.platform} ${process.arch}\n${await readFile(join(pinned, 'package-lock.json'), 'utf8')}`;
  if ((await readFile(receipt, 'utf8').catch(() => '')) === wanted) return;

  console.error('Installing the agent programs for the tests into .tools/agents (about 1.6 GB, once).');
  await cp(pinned, folder, { recursive: true });
  await run({ cwd: folder })`npm install --no-audit --no-fund --loglevel=error`;
  await writeFile(receipt, wanted);
}

/** A program that cannot be had fails the tests that need it, and no others. */
async function linkPrograms(programs) {
  await mkdir(join(tools, 'bin'), { recursive: true });
  const unlinked = programs.filter(({ name }) => !existsSync(join(tools, 'bin', name)));
  await fromDebian(unlinked.filter((program) => program.debian && !locate(program))).catch(warn);
  for (const program of unlinked) {
    const found =
      locate(program) ?? (await fromCondaForge(program).catch(warn)) ?? (await fromUnpackedDebian(program).catch(warn));
    const link = join(tools, 'bin', program.name);
    await rm(link, { force: true });
    if (found) await symlink(found, link);
    else console.error(`Some tests will fail without ${program.name}. ${howToGet(program)}`);
  }
}

function howToGet({ debian }) {
  return debian ? `Get it: sudo apt-get install ${debian}` : 'Install micromamba or conda, or put it on PATH.';
}

/** The tests use the system's git, but for one of reftable, which needs 2.45. */
async function linkRecentGit() {
  const link = join(tools, 'recent-git', 'git');
  if (existsSync(link)) return;
  const version = (await execa`git --version`).stdout.split(' ')[2];
  const isRecent = version.localeCompare('2.45', 'en', { numeric: true }) >= 0;
  const git = isRecent ? locate({ name: 'git' }) : await fromCondaForge({ name: 'git', conda: 'git' });
  if (!git) throw new Error('One test will fail without git 2.45 or later.');
  await mkdir(dirname(link), { recursive: true });
  await rm(link, { force: true });
  await symlink(git, link);
}

/** For the sandbox's tests. They stay off the others' PATH, where Gaffer would take them for the user's. */
async function installManagers() {
  const prefix = join(tools, 'managers');
  if (existsSync(join(prefix, 'node_modules', '.bin', 'yarn'))) return;
  const conda = locate({ name: 'micromamba', also: ['mamba', 'conda'] });
  if (!conda) throw new Error('Some tests will fail without bun, mise and uv, which take micromamba to install.');
  console.error('Installing bun, mise, uv, pnpm and Yarn for the tests, into .tools/managers.');
  await rm(prefix, { recursive: true, force: true });
  await run`${conda} create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge bun mise uv`;
  await run`npm install --prefix ${prefix} --no-audit --no-fund --loglevel=error pnpm@10 @yarnpkg/cli-dist@4`;
}

function locate({ name, also = [], manager }) {
  // A version manager's shim needs the real HOME, which the tests do not have.
  const managed = manager && execaSync(manager, ['which', name], { reject: false });
  if (managed?.exitCode === 0) return managed.stdout;
  return [name, ...also].map((each) => which.sync(each, { nothrow: true })).find(Boolean);
}

/** Only for root, as in CI and containers. Nobody is asked for a password. */
async function fromDebian(programs) {
  if (programs.length === 0 || process.getuid() !== 0 || !locate({ name: 'apt-get' })) return;
  const packages = programs.map(({ debian }) => debian);
  console.error(`Installing for the tests, with apt-get: ${packages.join(', ')}.`);
  const apt = run({ env: { DEBIAN_FRONTEND: 'noninteractive' } });
  await apt`apt-get update --quiet`;
  await apt`apt-get install --yes --quiet --no-install-recommends ${packages}`;
}

/** For a user who is not root, and a program that conda-forge lacks. */
async function fromUnpackedDebian({ name, debian, unpacked }) {
  if (!unpacked || !locate({ name: 'apt-get' })) return undefined;
  console.error(`Unpacking Debian's ${debian} for the tests, into .tools/${name}.`);
  return unpackDebian(join(tools, name), unpacked);
}

async function fromCondaForge({ name, conda: spec }) {
  const conda = locate({ name: 'micromamba', also: ['mamba', 'conda'] });
  if (!spec || !conda) return undefined;
  const prefix = join(tools, spec);
  if (existsSync(join(prefix, 'bin', name))) return join(prefix, 'bin', name);
  console.error(`Installing ${spec} for the tests, from conda-forge, into .tools/${spec}.`);
  await run`${conda} create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge ${spec}`;
  return join(prefix, 'bin', name);
}

function warn(error) {
  console.error(error.shortMessage ?? error.message);
}
