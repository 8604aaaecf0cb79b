import { scheduleIdOf } from '../../dist/domain/upkeep.js';
import { Home } from '../../dist/store/home.js';
import { RunFolder } from '../../dist/store/run-folder.js';
import { eventually, script } from '../world/index.js';

export const homeOf = (world) => new Home(world.env);

export const folderOf = (world, { id }) => new RunFolder(homeOf(world), id);

export async function scheduleOf(world) {
  const schedule = (await world.temporal()).schedule.getHandle(scheduleIdOf(await homeOf(world).queue()));
  await eventually(() => schedule.describe().catch(() => undefined));
  return schedule;
}

/** Leaves the passes to the test. */
export async function pauseSchedule(world) {
  const schedule = await scheduleOf(world);
  await schedule.pause();
  for (const { action } of (await schedule.describe()).info.recentActions) {
    await (await world.temporal()).workflow.getHandle(action.workflow.workflowId).result();
  }
}

/** A run whose coder has written work.txt, and waits at a gate. */
export async function runAtGate(world, config = {}) {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`echo kept > work.txt; ${gate.wait}`), ...config } });
  const run = await repo.start();
  return { gate, repo, run, pid: await gate.reached() };
}

export const workflowOf = async (world, run) =>
  (await world.temporal()).workflow.getHandle(folderOf(world, run).spec.workflowId);

export const repairsOf = ({ done }, { id }) => done.filter(({ run }) => run === id).map(({ action }) => action);
