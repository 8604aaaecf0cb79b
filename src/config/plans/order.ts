// From the needs that a plan states to all that its tasks wait for.
import { LIMITS } from '../../domain/limits.js';
import { needsFirst } from '../board-plan.js';
import { nestedTooDeep, tooMany } from '../validate.js';
import { groupedBy, type PlanEntry, placeOf } from './plan.js';

const isOpen = (entry?: PlanEntry): boolean => entry?.state === 'open';

/** Each entry waits for those before it, in the order written, except that a stated need is brought ahead. */
export function oneAfterAnother(entries: PlanEntry[]): PlanEntry[] {
  const open = new Set(entries.filter(isOpen).map(({ id }) => id));
  const steps = entries.map((entry) => {
    return { id: entry.id, needs: isOpen(entry) ? entry.needs.filter((id) => open.has(id)) : [], entry };
  });
  const stages: PlanEntry[][] = [];
  for (const { entry } of needsFirst(steps, (step) => placeOf(step.entry))) {
    const last = stages.at(-1);
    if (entry.isIndependent && last?.[0]?.isIndependent) last.push(entry);
    else stages.push([entry]);
  }
  let lastOpen: PlanEntry[] = [];
  return stages.flatMap((stage, index) => {
    const before = (stages[index - 1] ?? []).filter(({ state }) => state !== 'dropped');
    // A stage that was finished out of turn waits for nothing, so the next one must wait in its place.
    const waited = stage.some(isOpen) ? [...lastOpen, ...before] : before;
    if (stage.some(isOpen)) lastOpen = stage.filter(isOpen);
    return stage.map((entry) => ({ ...entry, needs: [...waited.map(({ id }) => id), ...entry.needs] }));
  });
}

/**
 * A child waits for what its parents wait for, and a parent for its children. An open epic with children is taken out:
 * whatever needs it waits for them.
 */
export function throughParents(entries: PlanEntry[]): { entries: PlanEntry[]; epics: Map<string, PlanEntry> } {
  const unfinished = new Map(entries.filter(({ state }) => /open|deferred/.test(state)).map((it) => [it.id, it]));
  const children = groupedBy(entries, ({ parent, state }) => (parent && state !== 'dropped' ? [parent] : []));
  const epics = new Map([...unfinished].filter(([id, epic]) => epic.isEpic && isOpen(epic) && children.has(id)));

  function ancestorsOf(entry?: PlanEntry): PlanEntry[] {
    const found: PlanEntry[] = [];
    for (let up = unfinished.get(entry?.parent ?? ''); up; up = unfinished.get(up.parent ?? '')) {
      if (found.push(up) > LIMITS.nesting) throw nestedTooDeep(placeOf(up));
    }
    return found;
  }
  const isBelow = (id: string, parent: PlanEntry) => ancestorsOf(unfinished.get(id)).includes(parent);
  const handedDown = new Map(
    [...unfinished].map(([id, it]) => [id, isOpen(it) ? it.needs.filter((need) => !isBelow(need, it)) : [id]]),
  );
  /** None where a child says that the parent comes first. */
  const partsOf = ({ id }: PlanEntry): string[] => {
    const parts = children.get(id) ?? [];
    return !epics.has(id) && parts.some(({ needs }) => needs.includes(id)) ? [] : parts.map((part) => part.id);
  };

  let count = 0;
  const withNeeds = (entry: PlanEntry): PlanEntry => {
    const ancestors = ancestorsOf(entry);
    const needs = new Set([
      ...entry.needs,
      ...ancestors.flatMap(({ id }) => handedDown.get(id) ?? []),
      ...partsOf(entry),
    ]);
    // A set's loop also visits what is added during it.
    for (const id of needs) {
      const epic = epics.get(id);
      if (!epic || ancestors.includes(epic)) continue;
      const parts = partsOf(epic);
      for (const part of parts.some((it) => unfinished.has(it)) ? parts : epic.needs) needs.add(part);
    }
    count += needs.size;
    if (count > LIMITS.planNeeds) throw tooMany(entry.file, 'needs, with those through parents,', LIMITS.planNeeds);
    return { ...entry, needs: [...needs].filter((id) => !epics.has(id)) };
  };
  return { entries: entries.filter(({ id }) => !epics.has(id)).map((it) => (isOpen(it) ? withNeeds(it) : it)), epics };
}
