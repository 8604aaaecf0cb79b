import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { AgentKind } from '../domain/config.js';
import { deferred } from '../domain/deferred.js';
import { messageOf } from '../domain/errors.js';
import type { AgentEvent, TurnEnd } from '../domain/turn.js';
import { LineReader } from '../files/lines.js';
import { changes } from '../files/watch.js';
import type { Adapter, Conversation, Driver } from './adapter.js';
import { bounded, clipped } from './bounds.js';
import { Program, type ProgramOptions } from './program.js';
import type { InboxLine } from './reader.js';
import type { Turn } from './turn.js';

type DrivenKind = Exclude<AgentKind, 'command'>;

const ADAPTERS: Record<DrivenKind, () => Promise<{ open: Adapter }>> = {
  claude: () => import('./adapters/claude.js'),
  codex: () => import('./adapters/codex.js'),
  pi: () => import('./adapters/pi.js'),
  opencode: () => import('./adapters/opencode.js'),
  acp: () => import('./adapters/acp.js'),
};

/** Long enough for a command that first downloads its agent. */
const OPENING_MINUTES = 5;
/** How often a program that fails as it opens is started, and the longest pause in between. */
const STARTS = 3;
const PAUSE_MS = 2000;
const STREAMING_EVERY_MS = 1000;

/** Agents take a message that starts with a slash for a command. */
const worded = (steer: string) => `New guidance: ${steer}`;
const REPEATED =
  'You were interrupted for new guidance, which is at the end. Before it comes what you were last told, in case you ' +
  'have lost it. Any work that you did is still here, so go on from there.';
const ignore = () => {};

/** Takes one turn from its prompt to its `finished` event. */
export class Drive implements Driver {
  readonly #inbox: LineReader<InboxLine>;
  /** An ending that does not wait for the agent. */
  readonly #cutShort = deferred<TurnEnd>();
  #state: 'opening' | 'open' | 'over' | 'finished' = 'opening';
  #program?: Program;
  #starts = 0;
  #falseStart = deferred<undefined>();
  #running?: { conversation: Conversation; rest: Promise<TurnEnd> };
  #unread: string[] = [];
  #quietUntil = 0;

  constructor(
    readonly turn: Turn,
    inbox: string,
  ) {
    this.#inbox = new LineReader(inbox);
  }

  async run(): Promise<void> {
    void this.#watchInbox();
    void this.#boundOpening();
    const ordinary = this.#converse().catch((error) => this.#failure(`met an error: ${messageOf(error)}`));
    const end = await Promise.race([this.#cutShort.promise, ordinary]);
    this.#state = 'over';

    if (this.#running) {
      const { conversation, rest } = this.#running;
      await this.#withinGrace(Promise.race([conversation.cancel().then(() => rest), this.#program?.trouble]));
    }
    this.emit({ type: 'finished', end: bounded(end, this.turn.role) });
    this.#state = 'finished';
    await this.#withinGrace(this.#program?.close());
  }

  start(argv: [string, ...string[]], options?: ProgramOptions): Program {
    const program = new Program(argv, this.turn.cwd, options);
    this.#program = program;
    const isLast = ++this.#starts === STARTS;
    void program.trouble.then(async (trouble) => {
      if (this.#state === 'opening' && program.hasFailed && !isLast) this.#falseStart.resolve(undefined);
      else if (this.#state === 'opening' || this.#state === 'open') this.giveUp(await this.#failure(trouble));
    });
    return program;
  }

  emit(event: AgentEvent): void {
    if (this.#state === 'finished') return;
    process.stdout.write(`${JSON.stringify(clipped(event))}\n`);
    if (event.type === 'usage' && (event.usage.costUsd ?? 0) > (this.turn.budgetUsd ?? Infinity)) {
      this.giveUp({ result: 'cancelled', message: "The run's budget is spent." });
    }
  }

  streaming(): void {
    if (performance.now() < this.#quietUntil) return;
    this.#quietUntil = performance.now() + STREAMING_EVERY_MS;
    this.emit({ type: 'streaming' });
  }

  heard(text: string): void {
    const read = this.#unread.filter((steer) => text.includes(worded(steer)));
    this.#unread = this.#unread.filter((steer) => !read.includes(steer));
    for (const steer of read) this.emit({ type: 'steered', text: steer });
  }

  giveUp(end: TurnEnd): void {
    this.#cutShort.resolve(end);
  }

  /**
   * Agents that start together can knock each other out of a database that they share, as OpenCode does in a new home.
   * No prompt has been sent yet, so another start costs nothing. Resolves with nothing if the turn ends meanwhile.
   */
  async #open(): Promise<Conversation | undefined> {
    const { open } = await ADAPTERS[this.turn.agent.kind as DrivenKind]();
    while (this.#state === 'opening') {
      this.#falseStart = deferred();
      const conversation = await Promise.race([open(this), this.#falseStart.promise]);
      if (conversation) return conversation;
      this.emit({ type: 'notice', message: 'The agent failed as it started. Starting it again.' });
      await setTimeout(Math.random() * PAUSE_MS);
    }
  }

  async #converse(): Promise<TurnEnd> {
    const conversation = await this.#open();
    if (!conversation || this.#state !== 'opening') return this.#cutShort.promise;
    this.#state = 'open';

    let told = [readFileSync(this.turn.promptFile, 'utf8')];
    for (let preface: string[] = []; ; ) {
      told.push(...this.#unread.map(worded));
      const text = [...preface, ...told].join('\n\n');
      this.heard(text);
      this.#running = { conversation, rest: conversation.prompt(text) };
      const end = await this.#running.rest.finally(() => {
        this.#running = undefined;
      });
      this.#readInbox();
      const canGoOn = this.#state === 'open' && (end.result === 'completed' || end.result === 'cancelled');
      if (!canGoOn || this.#unread.length === 0) return end;
      // Gemini CLI forgets a prompt that was cancelled, and with it the task.
      if (end.result === 'cancelled') preface = [REPEATED];
      else [preface, told] = [[], []];
    }
  }

  async #boundOpening(): Promise<void> {
    await setTimeout(OPENING_MINUTES * 60_000);
    if (this.#state === 'opening')
      this.giveUp(await this.#failure(`did not answer within ${OPENING_MINUTES} minutes.`));
  }

  async #watchInbox(): Promise<void> {
    for await (const _ of changes(this.#inbox.path)) this.#readInbox();
  }

  #readInbox(): void {
    for (const { text, cancel } of this.#inbox.read()) {
      if (cancel) this.giveUp({ result: 'cancelled', message: 'The agent was cancelled.' });
      if (text === undefined) continue;
      this.#unread.push(text);
      // A steer that the agent refuses stays unread.
      this.#running?.conversation.steer(worded(text)).catch(ignore);
    }
  }

  async #failure(what: string): Promise<TurnEnd> {
    const result = this.#state === 'opening' && this.turn.resume ? 'resume_failed' : 'failed';
    const { kind, command } = this.turn.agent;
    // A change of version is the usual cause of a protocol's failure.
    const version = kind === 'acp' ? this.#program?.version : await this.#program?.askVersion();
    return { result, message: `${command ?? kind} (version ${version ?? 'unknown'}) ${what}` };
  }

  #withinGrace(work?: Promise<unknown>): Promise<unknown> {
    return Promise.race([work?.catch(ignore), setTimeout(this.turn.graceMs)]);
  }
}
