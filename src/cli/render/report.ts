import { type CheckRun, describeResult, failures } from '../../domain/check.js';
import { type Finding, isActiveBlocker } from '../../domain/findings.js';
import { requirementGaps } from '../../domain/pages/requirements.js';
import { isNews } from '../../domain/preflight-note.js';
import { assertionLines } from '../../domain/proof/proof.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Run } from '../../domain/run.js';
import { clip as clipText, diffSize, short } from '../../domain/text.js';
import { examMark, rivalStanding } from '../../domain/words.js';
import { clip, hang } from './layout.js';
import { glyph, type Look, styleOf } from './look.js';
import { nextCommands } from './next.js';
import { planLines, questionLines } from './plan.js';
import { oneLine, safe } from './text.js';
import { checkMark, dollars, elapsed, facts, outcomeMark, proofMark, timeLeft, tokens, waiting } from './words.js';

const LABEL_WIDTH = 12;
const FAILING_SHOWN = 5;
const MESSAGE_SHOWN = 160;
const SUMMARY_LINES = 12;

export function header(run: Run, look: Look): string[] {
  const base = run.base.commit && `from ${run.base.ref} at ${short(run.base.commit)}`;
  // The paths in a run are its host's.
  const host = isUrl(run.repo) && run.host && `on ${run.host}`;
  return [
    ...hang('', look.paint('bold', oneLine(run.task.title)), look),
    ...hang('', look.paint('dim', oneLine(facts(`run ${run.id}`, `task ${run.task.id}`, base, host))), look),
    '',
  ];
}

/** Where a run stands, the evidence for that, and what to type next. */
export function report(run: Run, look: Look): string[] {
  const { paint } = look;
  const inner = { ...look, columns: look.columns - LABEL_WIDTH };
  const prose = (text?: string | false | null) => (text ? hang('', safe(text).trim(), inner) : []);
  const change = run.diff && run.commit && facts(diffSize(run.diff), short(run.commit), run.branch);
  const preflight = run.preflight?.note ?? '';
  const warnings = run.warnings.filter(({ message }) => !preflight.includes(message));

  const sections = {
    Waiting: prose(run.waiting && waiting(run.waiting, look.now)),
    Tasks: run.plan ? planLines(run.plan, inner) : [],
    Questions: run.plan?.dir ? questionLines(run.plan, inner) : [],
    Proof: run.proof ? hang(`${glyph(proofMark(run.proof), look)} `, oneLine(run.proof.summary), inner) : [],
    Tests: assertionLines(run.proof?.assertions ?? []).flatMap(prose),
    Exam: (run.exam ?? []).flatMap(({ file, task_quote, result }) =>
      hang(`${glyph(examMark(result), look)} `, oneLine(`${file}, for "${task_quote}": ${result}`), inner),
    ),
    Gaps: requirementGaps(run.requirements).flatMap(prose),
    Rivals: (run.rivals ?? []).flatMap((rival) => {
      const { mark, text } = rivalStanding(rival);
      return hang(
        `${glyph(mark, look)} `,
        oneLine(facts(rival.name, text, `run ${rival.runId}`, dollars(rival.usage))),
        inner,
      );
    }),
    Choice: prose(run.choice),
    Preflight: prose(isNews(preflight) && preflight !== run.outcome?.message && preflight),
    Coder: lastLines(prose(run.summary), SUMMARY_LINES),
    Checks: run.checks.flatMap((check) => checkLines(check, inner)),
    Findings: run.findings.flatMap((finding) => findingLines(finding, inner)),
    Warnings: warnings.flatMap(({ message }) => hang(`${glyph('warn', look)} `, safe(message), inner)),
    Change: prose(change),
    PR: prose(run.pullRequest?.url),
    State: prose(addsToOutcome(run) && [`${run.state}.`, run.note].filter(Boolean).join(' ')),
    Held: prose(run.custody === 'retained' && 'Its worktree is kept, and its task cannot run again yet.'),
    Worktree: prose(run.workspace),
    Spent: prose(facts(elapsed(run, look.now), dollars(run.usage), tokens(run.usage))),
    Evidence: prose(run.dir && run.outcome ? `${run.dir}/summary.md` : run.dir),
    Next: nextCommands(run).map((command) => paint('cyan', command)),
  };
  const evidence = Object.entries(sections).flatMap(([label, lines]) =>
    lines.map((line, index) => `${paint('dim', `  ${index === 0 ? label : ''}`.padEnd(LABEL_WIDTH))}${line}`.trimEnd()),
  );
  return [...verdict(run, look), '', ...evidence];
}

/** Whether the work's state says anything that the outcome does not. */
function addsToOutcome({ outcome, state, note, deliver }: Run): boolean {
  if (!outcome || !state) return false;
  if (note || state === 'stale' || state === 'discarded') return true;
  const landedByItself = outcome.status === 'already_done' || (outcome.status === 'shipped' && deliver === 'merge');
  return landedByItself !== (state === 'landed');
}

const lastLines = (lines: string[], most: number): string[] =>
  lines.length > most ? ['…', ...lines.slice(1 - most)] : lines;

function verdict(run: Run, look: Look): string[] {
  const { outcome } = run;
  const { paint } = look;
  if (!outcome) {
    const round = run.round > 0 && `round ${run.round} of ${run.rounds}`;
    return hang('', facts(paint('bold', paint('cyan', run.phase)), round, timeLeft(run, look.now)), look);
  }
  const mark = outcomeMark(outcome);
  const lead = outcome.reason === 'needs_input' ? `The ${run.mode === 'plan' ? 'planner' : 'coder'} asks: ` : '';
  return [
    `${glyph(mark, look)} ${paint('bold', paint(styleOf(mark), outcome.status))} ${paint('dim', `(${outcome.reason})`)}`,
    ...hang('  ', `${lead}${safe(outcome.message).trim()}`, look),
  ];
}

function checkLines(check: CheckRun, look: Look): string[] {
  const name = `${check.name}${check.severity === 'advisory' ? ' (advisory)' : ''}`;
  const lines = hang(`${glyph(checkMark(check), look)} `, oneLine(`${name}: ${describeResult(check)}`), look);
  if (check.result === 'passed') return lines;
  const failing = check.failing
    .slice(0, FAILING_SHOWN)
    .map(({ name, message }) => facts(oneLine(name), clipText(oneLine(message), MESSAGE_SHOWN)));
  const more = failures(check) - failing.length;
  if (more > 0 && failing.length > 0) failing.push(`and ${more} more`);
  return [...lines, ...failing.map((test) => clip(`  ${test}`, look)), look.paint('dim', `  ${oneLine(check.log)}`)];
}

function findingLines(finding: Finding, look: Look): string[] {
  const mark = isActiveBlocker(finding) ? 'bad' : finding.dismissed || finding.severity === 'nit' ? 'none' : 'warn';
  const reviewers = [...new Set(finding.provenance.map((source) => source.reviewer_name))].join(', ');
  const about = facts(finding.severity, finding.file, reviewers && `from ${reviewers}`);
  return [
    ...hang(`${glyph(mark, look)} `, oneLine(finding.description), look),
    ...hang('  ', look.paint('dim', oneLine(about)), look),
    ...(finding.dismissed ? hang('  ', oneLine(`dismissed: ${finding.dismissal_rationale}`), look) : []),
  ];
}
