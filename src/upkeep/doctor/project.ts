import { resolve } from 'node:path';
import { AGENTS, assertInstalled } from '../../agents/catalogue.js';
import { tooOld, versionIn } from '../../agents/version.js';
import { loadConfig } from '../../config/load.js';
import type { Agent, Config } from '../../domain/config.js';
import { messageOf } from '../../domain/errors.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Diagnosis } from '../../domain/upkeep.js';
import type { Env } from '../../git/git.js';
import { findRepository, findRevision, type Repository } from '../../git/repository.js';
import { isTooOld, OLDEST_GIT } from '../../git/version.js';
import { credentialOf, describeCredential } from '../../run/admission/credential.js';
import { DESKTOP } from '../../run/notify.js';
import { examineCommand, type Place } from './command.js';
import { about, askVersion } from './diagnosis.js';
import { examineDisk } from './disk.js';
import { examineSandbox } from './sandbox.js';

export async function examineGit(env: Env): Promise<Diagnosis> {
  const { ok, broken } = about('Git');
  const { runs, says } = await askVersion('git', env);
  const version = runs && says.match(/\d+\.\d+(\.\d+)?/)?.[0];
  const fix = `Install git ${OLDEST_GIT} or later, and put it on PATH.`;
  if (!version) return broken(`git does not run: ${says}`, fix);
  return isTooOld(version) ? broken(`${version} is too old.`, fix) : ok(version);
}

/** The repository, its configuration, and each program that the configuration names. */
export async function examineProject(named: { repo?: string; config?: string }, env: Env): Promise<Diagnosis[]> {
  const { ok, warning, broken } = about('Repository');
  if (isUrl(named.repo ?? ''))
    return [warning('A URL is not examined from here.', 'Run "gaffer doctor" in a clone of it, on each of its hosts.')];
  let repository: Repository;
  try {
    repository = await findRepository(named.repo ?? '.', env);
    await findRevision(repository);
  } catch (error) {
    // The rest of the examination is of use anywhere.
    const trouble = named.repo ? broken : warning;
    return [trouble(messageOf(error), 'Then run "gaffer doctor" again, to examine the agents and checks too.')];
  }
  const { root, commonDir } = repository;
  const disk = await examineDisk('repository', commonDir);
  return [ok(root), ...(disk.status === 'ok' ? [] : [disk]), ...(await examineConfig(root, named.config, env))];
}

async function examineConfig(root: string, named: string | undefined, env: Env): Promise<Diagnosis[]> {
  const { ok, broken } = about('Configuration');
  try {
    const { config, file, usersFile, picked } = await loadConfig({ root, file: named, env });
    const programs = await Promise.all([
      examineSandbox(config.sandbox, root, env),
      ...examinePrograms(config, { root, env, isSetUp: Boolean(config.setup) }),
    ]);
    const unchecked = config.lacksChecks
      ? [about('Checks').broken('No test command was found.', 'Name one in gaffer.toml, or write checks = [].')]
      : [];
    return [ok([file ?? [], usersFile ?? [], picked].flat().join('\n')), ...unchecked, ...programs];
  } catch (error) {
    return [broken(messageOf(error), 'Correct that. No run can start until then.')];
  }
}

function examinePrograms(config: Config, place: Place): Promise<Diagnosis>[] {
  const bare = { ...place, isSetUp: false };
  const agent = (subject: string, it: Agent | undefined, at = bare) => (it ? examineAgent(subject, it, at) : []);
  const command = (subject: string, it: string | undefined, at = bare) => (it ? examineCommand(subject, it, at) : []);
  return [
    command('Set-up', config.setup),
    agent('Coder', config.agent, place),
    ...config.fallbacks.map((it, index) => agent(`Fallback ${index + 1}`, it, place)),
    ...(config.rivals ?? []).map((it) => agent(`Rival ${it.name}`, it, place)),
    ...(config.examiner ? [agent('Examiner', config.examiner, place)] : []),
    ...config.checks.map((it) => command(`Check ${it.name}`, it.command, place)),
    ...config.reviewers.map((it) => agent(`Reviewer ${it.name}`, it)),
    agent('Synthesizer', config.synthesizer),
    agent('Supervisor', config.supervisor),
    agent('Planner', config.planner),
    command('Governance', config.governance?.command),
    command('on_outcome', config.on_outcome),
    command('notify', config.notify === true ? DESKTOP : config.notify || undefined),
  ].flat();
}

async function examineAgent(subject: string, agent: Agent, place: Place): Promise<Diagnosis> {
  const { program, install } = AGENTS[agent.kind];
  if (!program) return examineCommand(subject, agent.command ?? '', place);
  const { ok, warning, broken } = about(subject);
  const name = agent.command?.includes('/') ? resolve(place.root, agent.command) : (agent.command ?? program);
  const fix = `Install it (${install}), or set "command" in gaffer.toml to its path.`;
  try {
    assertInstalled(agent, place.env, place.root);
  } catch {
    return broken(`${name} was not found.`, fix);
  }
  const { runs, says } = await askVersion(name, place.env);
  if (!runs) return broken(`${name} does not run: ${says}`, fix);
  const problem = tooOld(agent, versionIn(says), !/^(Coder|Fallback)/.test(subject));
  if (problem) return broken(problem, `Update it: ${install}@latest`);
  const credential = credentialOf(agent, place.env);
  const found = `${agent.kind}: ${says}${credential ? `. It pays with ${describeCredential(credential)}.` : ''}`;
  return credential?.forSubscription ? warning(found, credential.forSubscription) : ok(found);
}
