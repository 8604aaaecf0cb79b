// What admission finds out about a run's agents, before any of them is paid.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { AGENTS, assertInstalled } from '../../agents/catalogue.js';
import { askVersion, tooOld } from '../../agents/version.js';
import { isChosen } from '../../domain/budget.js';
import type { Agent, Config } from '../../domain/config.js';
import { GafferError } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { writeOnce } from '../../files/records.js';
import type { Env } from '../../git/git.js';
import { assertLoginInReach } from '../../sandbox/keychain.js';
import { digest, type Home } from '../../store/home.js';
import { credentialOf, describeCredential } from './credential.js';

interface Place {
  root: string;
  env: Env;
  home?: Home;
}

/** Refuses an agent that is missing or too old, and says which credential pays for the others. */
export async function examineAgents(coders: Agent[], readers: Agent[], config: Config, place: Place) {
  const agents = [...coders, ...readers];
  await Promise.all(agents.map((agent) => locate(agent, !coders.includes(agent), place)));
  if (config.sandbox) for (const agent of agents) assertLoginInReach(agent, place.env);
  const bills = new Map(agents.flatMap((agent) => billOf(agent, place.env)));
  const said = (isSurprise: boolean) => [...bills].flatMap(([text, surprise]) => (surprise === isSurprise ? text : []));
  const surprises = said(true).map((message) => ({ kind: 'key_billed', message }));
  return { notices: said(false), warnings: [...surprises, ...unpriced(isChosen(config.budget_usd), agents)] };
}

function billOf(agent: Agent, env: Env): [sentence: string, isSurprise: boolean][] {
  const credential = credentialOf(agent, env);
  if (!credential) return [];
  const sentence = `The ${agent.kind} agent pays with ${describeCredential(credential)}.`;
  return [credential.forSubscription ? [`${sentence} ${credential.forSubscription}`, true] : [sentence, false]];
}

async function locate(agent: Agent, readOnly: boolean, { root, env, home }: Place): Promise<void> {
  const program = assertInstalled(agent, env, root);
  if (!program) return;
  // A program's path is relative to the checkout, and must stay so when the agent starts in a worktree.
  if (agent.command?.includes('/')) agent.command = resolve(root, agent.command);

  // Some programs take a second to answer, so one that has passed is not asked again until its file changes.
  const passed = home?.path('programs', digest(realpathSync(program), statSync(program).ctimeMs, agent.kind, readOnly));
  if (passed && existsSync(passed)) return;
  const version = await askVersion(program, env);
  const problem = tooOld(agent, version, readOnly);
  if (problem) throw new GafferError('missing_program', `${problem} Update it: ${AGENTS[agent.kind].install}@latest`);
  if (passed && version) await writeOnce(passed, { version }).catch(() => {});
}

export function unpriced(hasBudget: boolean, agents: Agent[]): Warning[] {
  const kinds = [...new Set(agents.map(({ kind }) => kind))].filter((kind) => !AGENTS[kind].reportsCost);
  if (!hasBudget || kinds.length === 0) return [];
  const message = `The budget cannot be enforced on agents that report no cost: ${kinds.join(', ')}.`;
  return [{ kind: 'budget_unenforced', message }];
}
