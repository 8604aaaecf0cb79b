import type { Agent, Role } from '../domain/config.js';
import { LIMITS } from '../domain/limits.js';
import { isRefusal } from '../domain/recovery.js';
import type { AgentEvent, Session, TurnEnd } from '../domain/turn.js';
import { NO_USAGE, type Usage } from '../domain/usage.js';
import { LineReader, readBytes } from '../files/lines.js';
import { describeExit, type Exit, launchFiles } from '../process/records.js';
import { ANSWER_TOO_LONG, EXCERPT, lastPart } from './bounds.js';

export interface TurnSoFar {
  session?: Session;
  usage: Usage;
  openTools: number;
  /** Whether the model has said or done anything. */
  hasReplied: boolean;
  lastText: string;
  finished?: TurnEnd;
}

export interface InboxLine {
  text?: string;
  cancel?: boolean;
}

/** EX_TEMPFAIL, from sysexits.h. */
const TRY_AGAIN_LATER = 75;

/** Follows a turn through its launch's files, from any process and at any time. */
export class TurnReader {
  readonly #isCommand: boolean;
  readonly #files: ReturnType<typeof launchFiles>;
  readonly #events: LineReader<AgentEvent>;
  readonly #openTools = new Set<string>();
  readonly #steered: string[] = [];
  readonly #progress: Omit<TurnSoFar, 'openTools'> = { usage: NO_USAGE, hasReplied: false, lastText: '' };

  constructor(agent: Agent, dir: string) {
    this.#isCommand = agent.kind === 'command';
    this.#files = launchFiles(dir);
    this.#events = new LineReader(this.#files.stdout);
  }

  /** Reads on from where the last call left off. */
  soFar(): TurnSoFar {
    if (this.#isCommand) this.#progress.lastText = tail(this.#files.stdout);
    else for (const event of this.#events.read()) this.#take(event);
    return { ...this.#progress, openTools: this.#openTools.size };
  }

  /** The steers in the inbox that the agent has not read. A `command` agent is trusted to read its own. */
  unreadSteers(): string[] {
    if (this.#isCommand) return [];
    this.soFar();
    const steers = [...new LineReader<InboxLine>(this.#files.inbox).read()].flatMap(({ text }) => text ?? []);
    for (const text of this.#steered) steers.splice(steers.indexOf(text), 1);
    return steers;
  }

  /** How the turn ended. A result counts whatever became of the process afterwards. */
  end(exit: Exit, role: Role): TurnEnd {
    const { finished, lastText } = this.soFar();
    if (finished) return finished;
    if (this.#isCommand && exit.kind === 'exited' && exit.code === 0) {
      if (role === 'coder') return { result: 'completed', answer: lastText };
      const answer = readBytes(this.#files.stdout, 0, LIMITS.answerBytes + 1);
      return answer.length > LIMITS.answerBytes ? ANSWER_TOO_LONG : { result: 'completed', answer: answer.toString() };
    }
    const message = `The agent ${describeExit(exit)}. ${tail(this.#files.stderr)}`.trim();
    if (exit.kind === 'exited' && exit.code === TRY_AGAIN_LATER) return { result: 'rate_limited', message };
    return { result: exit.kind === 'ended' && exit.cause !== 'output_limit' ? 'cancelled' : 'failed', message };
  }

  /** What the agent said last, or what its provider said in refusing it. */
  lastWords(): string | undefined {
    const { finished, lastText } = this.soFar();
    if (this.#isCommand) return lastText || tail(this.#files.stderr) || undefined;
    if (finished && isRefusal(finished)) return finished.message;
    return ((finished?.result === 'completed' && finished.answer) || lastText).trim() || undefined;
  }

  #take(event: AgentEvent): void {
    if (event.type === 'session') this.#progress.session = event.session;
    if (event.type === 'usage') this.#progress.usage = event.usage;
    if (event.type === 'text') this.#progress.lastText = lastPart(event.text);
    if (event.type === 'finished') this.#progress.finished = event.end;
    if (event.type === 'steered') this.#steered.push(event.text);
    if (event.type === 'text' || event.type === 'tool.started') this.#progress.hasReplied = true;
    if (event.type === 'tool.started') this.#openTools.add(event.id);
    if (event.type === 'tool.finished') this.#openTools.delete(event.id);
  }
}

// A character takes up to four bytes.
const tail = (file: string): string =>
  lastPart(
    readBytes(file, -4 * EXCERPT - 1)
      .toString()
      .trim(),
  );
