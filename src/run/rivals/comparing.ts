// A reviewer compares the finalists under aliases: it knows neither their agents nor their coders' own accounts.
import { join } from 'node:path';
import { failedTest } from '../../agents/prompts/evidence.js';
import { comparisonPrompt } from '../../agents/prompts/roles.js';
import type { Config } from '../../domain/config.js';
import { type Comparison, comparisonSchema, parseComparison } from '../../domain/judge/comparison.js';
import { groupBy, plainPath, words } from '../../domain/judge/originals.js';
import type { Opinion, Upset } from '../../domain/rivals/choice.js';
import { clip } from '../../domain/text.js';
import { readBytes } from '../../files/lines.js';
import { createBlindCopy } from '../../git/blind-copy.js';
import { confinementOf } from '../../git/confinement.js';
import { writePatch } from '../../git/history.js';
import { digest } from '../../store/home.js';
import { ask, ifItComes } from '../agent/ask.js';
import { briefingFor } from '../agent/briefing.js';
import { assertWithinBudget } from '../agent/budget.js';
import type { OpenRun } from '../open-run.js';
import type { Candidate } from '../steps.js';

export interface Attempt {
  name: string;
  candidate: Candidate;
}

export type FailedOnRival = Upset & { text: string; output: string };

/** For all the diffs in the prompt together. */
const DIFF_BYTES = 200_000;

export async function compare(
  run: OpenRun,
  attempts: Attempt[],
  upsets: FailedOnRival[],
): Promise<{ standing: Upset[]; opinion?: Opinion }> {
  const [reviewer] = run.config.reviewers;
  if (!reviewer) return { standing: upsets };
  // A judge favours what it reads first, so the configuration's order must not decide that.
  const shuffled = attempts.toSorted((a, b) => digest(run.spec.id, a.name).localeCompare(digest(run.spec.id, b.name)));
  const aliases = new Map(shuffled.map(({ name }, index) => [name, `attempt-${index + 1}`]));
  const headingOf = ({ author, file }: Upset) => `${aliases.get(author)}/${file}`;
  const failures = groupBy(upsets, (upset) => [headingOf(upset)]).map((same) => {
    const output = same.map((upset) => `On ${aliases.get(upset.on)}:\n${clip(upset.output, 4000 / same.length)}`);
    return failedTest(headingOf(same[0]), { text: same[0].text, output: output.join('\n\n') });
  });

  const { exam, ranking, reason } = await run.once('comparison', async () => {
    const by = await run.once('comparison-due', () => (Date.now() + run.deadline) / 2);
    const patience = { by, kind: 'comparison_failed', without: 'The rivals are compared without a reviewer.' };
    return (await ifItComes(run, patience, (ms) => askReviewer(run, reviewer, shuffled, failures.sort(), ms))) ?? {};
  });
  const isDismissed = (upset: Upset) =>
    exam?.some(({ file, upheld }) => !upheld && [headingOf(upset), upset.file].includes(plainPath(file)));
  const named = (text: string) =>
    text.replace(/\battempt[- ](\d)\b/gi, (alias, number) => shuffled[number - 1]?.name ?? alias);
  return {
    standing: upsets.filter((upset) => !isDismissed(upset)),
    opinion: { ranking: (ranking ?? []).map(named), reason: clip(words(named(reason ?? '')), 500) },
  };
}

async function askReviewer(
  run: OpenRun,
  agent: Config['reviewers'][number],
  attempts: Attempt[],
  failures: string[],
  timeoutMs: number,
): Promise<Comparison> {
  assertWithinBudget(run);
  const { base, commonDir } = run.spec;
  const { commit } = base;
  const cwd = run.folder.worktree('reviewer1');
  const diffFile = (index: number) => join(cwd, '.git', `attempt-${index + 1}.diff`);
  await run.guardedOnce('1.copy-1', async () => {
    const confinement = confinementOf(run.spec);
    await createBlindCopy({ dir: cwd, commonDir, base: commit, commit, env: run.env, confinement });
    for (const [index, { candidate }] of attempts.entries()) {
      await writePatch(run.git, candidate.base, candidate.commit, diffFile(index));
    }
  });
  const room = Math.floor(DIFF_BYTES / attempts.length);
  const diffs = attempts.map((_, index) => {
    const diff = readBytes(diffFile(index), 0, room + 1);
    return { diff: diff.subarray(0, room).toString(), rest: diff.length > room ? diffFile(index) : undefined };
  });
  const prompt = comparisonPrompt({ briefing: briefingFor(run.folder, 'reviewer'), diffs, failures });
  const turn = { role: 'reviewer', name: agent.name, round: 1, commit, cwd, agent, timeoutMs } as const;
  return ask(run, { ...turn, schema: comparisonSchema, prompt, parse: parseComparison });
}
