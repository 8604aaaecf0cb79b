// What a round's reviewers are told beside the diff, and what they must remember.
import { reviewEvidence } from '../agents/prompts/evidence.js';
import type { Blocker, Remembered } from '../domain/judge/memory.js';
import { isVacuous } from '../domain/proof/measured.js';
import { digest } from '../store/home.js';
import { guidanceOf } from './agent/briefing.js';
import { withLog } from './checks/command.js';
import { examFailuresIn } from './exam/standing.js';
import type { OpenRun } from './open-run.js';
import { hasTask, lossesIn, provedIn } from './proof/verdict.js';
import { checksOf, requireCandidate } from './rounds.js';

/** The reviews before this round, oldest first, beginning with the last one of the run that this one retries. */
export function reviewsBefore(run: OpenRun, round: number): Remembered[] {
  const own = Array.from({ length: round - 1 }, (_, index) => run.stored(`${index + 1}.judgement`));
  // Whoever retries with other reviewers wants a fresh opinion.
  const inherited = run.spec.retry?.reviewed?.panel === panelOf(run) ? run.spec.retry.reviewed : undefined;
  return [inherited, ...own].flatMap((one) =>
    one ? { findings: one.findings, subject: one.subject, panel: one.panel } : [],
  );
}

export const panelOf = ({ config }: OpenRun): string => digest(config.reviewers);

/** A person's new words, or other reviewers, make it another question even of the same files. */
export async function subjectOf(run: OpenRun, round: number): Promise<string> {
  const [tree] = await run.git.resolve(`${requireCandidate(run, round).commit}^{tree}`);
  const { reviewers, synthesizer, instructions } = run.config;
  return digest(tree, guidanceOf(run.folder), reviewers, synthesizer, instructions);
}

export function evidenceFor(run: OpenRun, round: number, earlier: Blocker[]): string {
  const advisory = checksOf(run, round).filter(({ severity }) => severity === 'advisory');
  const proved = provedIn(run, round);
  return reviewEvidence({
    proof: run.events.of('proof.finished').findLast((event) => event.round === round)?.proof.summary,
    vacuous: proved !== undefined && isVacuous(proved),
    code: proved?.code,
    losses: hasTask(run) ? lossesIn(run, round, []) : [],
    advisory: advisory.map(withLog),
    earlier,
    exam: examFailuresIn(run, round),
  });
}
