import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import which from 'which';
import type { Agent } from '../domain/config.js';
import type { Sandbox } from '../domain/sandbox.js';
import { packageFile } from '../files/package.js';
import { replaceFile } from '../files/records.js';
import type { LaunchPlan } from '../process/records.js';
import { houseAgent } from './agent-folder.js';
import { SandboxFailure } from './failure.js';
import { placeOf, usersHome } from './grants.js';
import { CACHES, furnish, privateHome, toolsInHome } from './home.js';
import { holds, outermost, Resolver, within } from './paths.js';
import { INSIDE, type Policy, wardenFiles } from './policy.js';
import { registryHosts } from './registries.js';
import { programOf, SYSTEM, SYSTEM_SECRETS, Toolchains } from './toolchains.js';
import { isHarmless, isListed, namesPlaces } from './variables.js';

type Env = Record<string, string>;

export interface ConfinedLaunch extends Pick<LaunchPlan, 'argv' | 'cwd' | 'env'> {
  sandbox: Sandbox;
  /** The submitter's environment. What Gaffer has added to it or changed in `env` is Gaffer's own. */
  submitted: Env;
  /** Relative paths in `sandbox` start here. */
  checkout: string;
  agent?: Agent;
  /** The user's set-up and checks. Every role may run them, so the programs that they name can be read. */
  commands?: string[];
  /** What this launch needs of Gaffer's and the repository's files, besides `cwd`. */
  read: string[];
  write: string[];
  /** Gaffer's own folders, which stay out of sight whatever is granted around them. */
  hide: string[];
  /** Holds the private home and the agents' folders. Launches in one worktree share it. */
  state: string;
  /** Holds the conversations that outlast the run, for a retry. */
  sessions?: string;
  /** Holds package caches that outlast the run. */
  caches?: string;
  /** Holds the copies of logins that several agents share. */
  logins?: string;
}

/** Rewrites a launch to run inside a sandbox. Throws a SandboxFailure if this machine lacks what that takes. */
export async function confine(
  dir: string,
  request: ConfinedLaunch,
): Promise<Pick<LaunchPlan, 'argv' | 'env' | 'scratch'>> {
  const { policy, env, path } = await drawUp(request);
  await replaceFile(wardenFiles(dir).policy, JSON.stringify(policy));
  const scratch = join(realpathSync('/tmp'), `gaffer-${randomBytes(6).toString('hex')}`);
  const proxies = Object.entries(request.submitted).filter(([name]) => /^(https?|no)_proxy$/i.test(name));
  const inside = Object.entries(env).map(([name, value]) => [INSIDE + name, value]);
  return {
    argv: [process.execPath, packageFile('dist/bin/warden.js'), resolve(dir), scratch],
    env: { PATH: path, ...Object.fromEntries([...proxies, ...inside]) },
    scratch,
  };
}

async function drawUp(request: ConfinedLaunch): Promise<{ policy: Policy; env: Env; path: string }> {
  const { sandbox, submitted, checkout, argv, cwd, state, sessions, caches, logins } = request;
  const home = { inside: privateHome(state), outside: usersHome(submitted) };
  const expand = (grant: string) => placeOf(grant, checkout, submitted);
  const [mayRead, mayWrite] = [sandbox.read.map(expand), sandbox.write.map(expand)];
  const agent =
    request.agent && (await houseAgent(request.agent, { state, sessions, logins, home: home.outside, env: submitted }));

  const cached = caches ? CACHES.map((name) => [name, join(caches, name.replaceAll('/', '-'))] as const) : [];
  // One mount for all the caches, since each mount slows every later one. So what lies in it may be a link to anywhere.
  const own = [home.inside, ...(caches ? [caches] : [])];
  for (const folder of own) mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [, folder] of cached) makeIfAbsent(folder);
  // Gaffer's own paths are resolved wherever they lie. Inside they are mount points, which nothing can swap for a link.
  const ours = new Resolver();
  const ownWrite = ours.all([cwd, ...own, ...request.write, ...(agent?.write ?? [])]);
  const resolver = new Resolver([...ownWrite, ...new Resolver().all(mayWrite)]);
  const write = [...ownWrite, ...resolver.all(mayWrite)];

  const letIn = [...sandbox.env, ...(agent?.variables ?? [])];
  const env = Object.fromEntries(
    Object.entries(request.env).filter(
      ([name, value]) => submitted[name] !== value || isHarmless(name, value) || isListed(letIn, name),
    ),
  );
  // These run outside, so they are never taken from where a sandbox can write.
  const trusted = resolver.all((submitted.PATH ?? '').split(delimiter)).filter((folder) => !within(write, folder));
  const programs = findPrograms([...trusted, '/usr/bin', '/bin'].join(delimiter));

  const granted = resolver.all([...mayRead, ...mayWrite]);
  const gaffers = ours.all(request.hide);
  const users = ours.all([home.outside, checkout]);
  const inHome = toolsInHome(submitted);
  const tools = [
    ...resolver.all(Object.values(inHome)),
    ...toolsOf(request, env, [process.execPath, ...Object.values(programs)], resolver, home.outside),
  ].filter((path) => ![...users, ...gaffers].some((folder) => holds(path, folder)));
  const needed = [...ours.all(request.read), ...resolver.all([...(agent?.read ?? []), ...mayRead])];
  const system = resolver.all(SYSTEM);
  const hide = [...gaffers, ...[...users, ...resolver.all(SYSTEM_SECRETS)].filter((path) => !within(granted, path))];
  // What lies in a hidden folder needs a mount of its own, even where a wider grant holds it too.
  const all = [...system, ...tools, ...needed];
  const read = [...new Set([all, ...hide.map((it) => all.filter((path) => holds(it, path)))].flatMap(outermost))];

  const furniture = furnish(home, {
    lent: { ...Object.fromEntries(cached), ...inHome, ...agent?.lent },
    env: submitted,
    granted: [...mayRead, ...mayWrite].filter(existsSync),
  });
  const isVisible = (path: string) => within([...read, ...write], path) && !within(hide, path);
  const { network, ports } = sandbox;
  const policy: Policy = {
    argv,
    cwd,
    programs,
    read,
    write,
    hide,
    home,
    links: [
      ...[...ours.links, ...resolver.links].filter(({ path }) => !isVisible(path)),
      ...furniture.links,
      ...(agent?.links ?? []),
    ],
    files: furniture.files,
    logins: agent?.logins ?? [],
    ownHosts: [...registryHosts(checkout, submitted), ...(agent?.hosts ?? [])],
    network: Array.isArray(network) ? [...network, ...(agent?.hosts ?? [])] : network,
    ports: [...new Set(ports)],
    granted: sandbox,
    gaffers,
    providerPorts: agent?.ports ?? [],
    withheld: Object.keys(request.env).filter((name) => !(name in env)),
  };
  const path = ['/usr/bin', '/bin', ...trusted].join(delimiter);
  return { policy, env: { ...env, ...agent?.env, HOME: home.inside }, path };
}

/** Follows no link. A cache that a launch has spoilt is the loss of those that use it. */
function makeIfAbsent(folder: string): void {
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    // It is there.
  }
}

/** What PATH and the other variables lead to, and the programs that the configuration names. */
function toolsOf(request: ConfinedLaunch, env: Env, programs: string[], resolver: Resolver, home: string): string[] {
  const { agent, commands = [] } = request;
  const toolchains = new Toolchains(resolver, resolver.real(home) ?? home);
  for (const folder of (env.PATH ?? '').split(delimiter)) toolchains.addFolder(folder);
  const command = agent?.command ?? '';
  const named = agent?.kind === 'command' || agent?.kind === 'acp' ? programOf(command) : command;
  for (const program of programs) toolchains.addProgram(program);
  for (const program of [named, ...commands.map(programOf)]) toolchains.addNamed(program ?? '');
  const places = Object.entries(env).flatMap(([name, value]) => (namesPlaces(name) ? value.split(delimiter) : []));
  return [...toolchains.found, ...resolver.all(places)];
}

/** Bubblewrap and socat, each null if it is not there. */
export const programsOn = (path: string) => ['bwrap', 'socat'].map((name) => which.sync(name, { path, nothrow: true }));

function findPrograms(path: string): Policy['programs'] {
  if (process.platform !== 'linux') return {};
  const [bwrap, socat] = programsOn(path);
  if (bwrap && socat) return { bwrap, socat };
  throw new SandboxFailure(
    `${bwrap ? 'socat' : 'bwrap'} is not on PATH.`,
    'Install bubblewrap and socat, as with: sudo apt-get install bubblewrap socat',
  );
}
