import { join } from 'node:path';
import { plannerPrompt } from '../../agents/prompts/roles.js';
import { bullets } from '../../agents/prompts/template.js';
import { messageOf } from '../../domain/errors.js';
import { planSchema } from '../../domain/judge/plan.js';
import { final, type Halt } from '../../domain/objection.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { plural } from '../../domain/text.js';
import { createBlindCopy } from '../../git/blind-copy.js';
import { confinementOf } from '../../git/confinement.js';
import { ask } from '../agent/ask.js';
import { briefingFor, guidanceOf } from '../agent/briefing.js';
import type { OpenRun } from '../open-run.js';
import { examinePlan, type SoundPlan } from '../planning/examine.js';
import { fileOf, filesOf, obstacleIn, writeFiles } from '../planning/folder.js';

/** The one phase of `gaffer plan`: has the planner turn the goal into tasks, and writes their files. */
export async function plan(run: OpenRun): Promise<Halt> {
  if (run.spec.mode !== 'plan') throw new Error('This run was not asked for a plan.');
  const dir = run.spec.planDir;
  run.record({ type: 'run.started' });
  const delivered = run.stored('delivered');
  if (delivered) return final(delivered);
  run.enter('planning', 1);

  // A retry may find the folder taken, and no planner is paid for that.
  const obstacle = run.events.of('agent.started').length === 0 && (await obstacleIn(dir));
  if (obstacle) return final(ending('unresolved', 'target_busy', obstacle));
  const sound = await run.once('plan', () => askPlanner(run));
  if (sound.tasks.length === 0) {
    run.record({ type: 'plan.finished', plan: { dir: null, tasks: [], questions: sound.questions.map(run.redact) } });
    return final(ending('unresolved', 'needs_input', bullets(sound.questions)));
  }
  return final(await run.guarded(() => write(run, dir, sound)));
}

async function askPlanner(run: OpenRun): Promise<SoundPlan> {
  const { base, commonDir } = run.spec;
  const { agent, checks, protect } = run.config;
  const cwd = run.folder.worktree('planner');
  await run.guardedOnce('1.copy-0', () =>
    createBlindCopy({
      dir: cwd,
      commonDir,
      base: base.commit,
      commit: base.commit,
      env: run.env,
      confinement: confinementOf(run.spec),
    }),
  );
  return ask(run, {
    role: 'planner',
    name: 'planner',
    round: 1,
    commit: base.commit,
    cwd,
    agent,
    schema: planSchema,
    prompt: plannerPrompt({ briefing: briefingFor(run.folder, 'planner'), checks, protect }),
    parse: (turn) => examinePlan(turn, run.git, base.commit),
  });
}

async function write(run: OpenRun, dir: string, sound: SoundPlan): Promise<Ending> {
  const files = new Map(
    [...filesOf(run.task, guidanceOf(run.folder), sound)].map(([name, text]) => [name, run.redact(text)]),
  );
  const obstacle = await obstacleIn(dir, files)
    .then(async (found) => found ?? (await writeFiles(dir, files)))
    .catch((error) => `${messageOf(error)}.`);
  if (obstacle) {
    const kept = run.folder.path('plan');
    await writeFiles(kept, files);
    return ending('unresolved', 'target_busy', `The plan could not be written: ${obstacle} It is kept in ${kept}`);
  }
  const tasks = sound.tasks.map((task) => ({
    id: task.id,
    title: run.redact(task.title),
    needs: task.needs,
    file: join(dir, fileOf(task)),
  }));
  run.record({ type: 'plan.finished', plan: { dir, tasks, questions: sound.questions.map(run.redact) } });
  return run.once('delivered', () => ending('shipped', 'planned', `Wrote ${plural(tasks.length, 'task')} to ${dir}`));
}
