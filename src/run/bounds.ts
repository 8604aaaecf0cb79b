// The paths that a change may touch.
import { outsidePathsFeedback } from '../agents/prompts/evidence.js';
import { protectedFeedback } from '../agents/prompts/feedback.js';
import { coveredBy } from '../domain/globs.js';
import type { Objection } from '../domain/objection.js';
import { ending } from '../domain/outcome.js';
import { some } from '../domain/text.js';
import type { OpenRun } from './open-run.js';
import { requireCandidate } from './rounds.js';

export const protectedPaths = (run: OpenRun, round: number): string[] =>
  requireCandidate(run, round).paths.filter(
    coveredBy(['gaffer.toml', ...run.config.protect, ...(run.task.protect ?? [])]),
  );

export function outsidePaths(run: OpenRun, round: number): string[] {
  const allowed = run.task.paths ?? [];
  const [isAllowed, accepted] = [coveredBy(allowed), new Set(run.spec.retry?.accepted?.paths)];
  const { paths } = requireCandidate(run, round);
  return allowed.length > 0 ? paths.filter((path) => !isAllowed(path) && !accepted.has(path)) : [];
}

export function outOfBounds(run: OpenRun, round: number): Objection | undefined {
  const touched = protectedPaths(run, round);
  if (touched.length > 0) {
    return {
      ending: ending('rejected', 'protected_path', `The change touches protected paths: ${some(touched)}.`),
      feedback: protectedFeedback(touched),
    };
  }
  const outside = outsidePaths(run, round);
  if (outside.length === 0) return undefined;
  const message = `The change goes outside the task's paths: ${some(outside)}.`;
  return {
    ending: { ...ending('rejected', 'protected_path', message), outsidePaths: true },
    feedback: outsidePathsFeedback(run.task.paths ?? [], outside),
  };
}
