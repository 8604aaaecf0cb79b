// A task may choose its agent and model.
import { lacksCommand } from '../../config/load.js';
import { needsCommand } from '../../config/schema.js';
import { type Agent, type Config, type Overrides, overridden } from '../../domain/config.js';
import { copiesOf } from '../../domain/rivals/rivals.js';
import type { Source } from '../../domain/spec.js';
import type { Task } from '../../domain/task.js';
import type { Env } from '../../git/git.js';
import type { Home } from '../../store/home.js';
import { examineAgents } from './agents.js';

/** A board's flags are for all its tasks, so what one task says of itself beats them. */
export const overridesOnBoard = ({ overrides, config }: Source, task: Task): Overrides =>
  overridden(overrides, task, config.agent.kind);

/** A board's source, with the coder that this task asks for. Refuses one that is not installed. */
export async function withOwnCoder(source: Source, task: Task, place: { home: Home; env: Env }): Promise<Source> {
  if (!task.agent && !task.model) return source;
  const agent = coderOf(source.config, task);
  const { rivals } = source.overrides;
  const config = { ...source.config, agent, ...(rivals && { rivals: copiesOf(agent, Number(rivals)) }) };
  const { warnings } = await examineAgents([agent], [], config, { ...place, root: source.checkout });
  const fresh = warnings.filter(({ message }) => !source.warnings.some((known) => known.message === message));
  return { ...source, config, overrides: overridesOnBoard(source, task), warnings: [...source.warnings, ...fresh] };
}

function coderOf({ agent, otherCoders = [] }: Config, { id, agent: kind = agent.kind, model }: Task): Agent {
  const described = [agent, ...otherCoders].find((it) => it.kind === kind);
  if (!described && needsCommand(kind)) throw lacksCommand(`Task ${id}`, kind);
  return { kind, args: [], ...described, ...(model && { model }) };
}
