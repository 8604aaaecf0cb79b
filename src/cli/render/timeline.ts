import type { Phase, RunEvent } from '../../domain/events.js';
import { type Item, PHASE_NAMES, type Stage, stagesOf } from '../../domain/stages.js';
import { clip } from './layout.js';
import { glyph, type Look, type Mark, styleOf } from './look.js';
import { oneLine } from './text.js';
import { duration, sentBack } from './words.js';

const LABEL_WIDTH = 9;
const TIME_WIDTH = 7;
/** Below this width, what a stage did goes under its name rather than beside it. */
const NARROW = 60;

/** The phases so far, round by round. `activity` is what each running launch is doing now. */
export function timeline(events: RunEvent[], look: Look, activity = new Map<string, string>()): string[] {
  const lines: string[] = [];
  const finished = events.filter((event) => event.type === 'round.finished');
  let round = 0;
  for (const stage of stagesOf(events)) {
    if (stage.round > round && stage.phase !== 'preflight' && stage.phase !== 'queued') {
      const why = finished.find((it) => it.round === round)?.message;
      if (why) lines.push(look.paint('yellow', `  ${sentBack(why)}`));
      round = stage.round;
      lines.push(look.paint('bold', `Round ${round}`));
    }
    lines.push(...stepLines(stage, look, activity));
  }
  return lines.map((line) => clip(line, look));
}

export const phaseLine = (phase: Phase, mark: Mark, look: Look): string =>
  `  ${glyph(mark, look)} ${mark === 'none' ? look.paint('dim', PHASE_NAMES[phase]) : PHASE_NAMES[phase]}`;

function stepLines(stage: Stage, look: Look, activity: Map<string, string>): string[] {
  const time = duration((stage.endedAt ? Date.parse(stage.endedAt) : look.now) - Date.parse(stage.startedAt));
  const gap = ' '.repeat(LABEL_WIDTH - PHASE_NAMES[stage.phase].length + Math.max(1, TIME_WIDTH + 1 - time.length));
  const head = `${phaseLine(stage.phase, stage.mark, look)}${gap}${look.paint('dim', time)}`;
  const items = [...stage.items.values()].flatMap((item) => itemLines(item, look, activity));
  if (look.columns < NARROW) return [head, ...items.map((item) => `    ${item}`)];
  const indent = ' '.repeat(5 + LABEL_WIDTH + TIME_WIDTH);
  return items.length === 0 ? [head] : items.map((item, index) => `${index === 0 ? head : indent}  ${item}`);
}

function itemLines({ mark, text, launch }: Item, { paint }: Look, activity: Map<string, string>): string[] {
  const line = mark === 'bad' || mark === 'warn' ? paint(styleOf(mark), oneLine(text)) : oneLine(text);
  const doing = launch && activity.get(launch);
  return doing ? [line, paint('dim', `└ ${oneLine(doing)}`)] : [line];
}
