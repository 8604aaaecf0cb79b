// A model on loopback that follows a script. Its steps mean the same to every agent program.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { LLMock } from '@copilotkit/aimock';

/** What each reply costs. */
export const TOKENS = { input: 100, output: 10 };
/** The same in dollars, at the price that every program is given. */
export const COST = 0.00045;

const usage = {
  input_tokens: TOKENS.input,
  prompt_tokens: TOKENS.input,
  promptTokenCount: TOKENS.input,
  output_tokens: TOKENS.output,
  completion_tokens: TOKENS.output,
  candidatesTokenCount: TOKENS.output,
};

/** Calls whichever of the tools the agent offers. One that offers none is asked for the first anyway. */
export const call = (tools) => (request) => {
  const names = Object.keys(tools);
  const name = names.find((name) => request.tools.includes(name)) ?? names[0];
  return { toolCalls: [{ name, arguments: JSON.stringify(tools[name]) }] };
};

export const say = (text) => () => ({ content: text });

export const shell = (command) =>
  call({
    bash: { command, description: 'Run a command' },
    Bash: { command },
    exec_command: { cmd: command, yield_time_ms: 30_000 },
    run_shell_command: { command },
  });

export const read = (path) =>
  call({
    read: { path, filePath: path },
    Read: { file_path: path },
    read_file: { file_path: path },
    exec_command: { cmd: `cat '${path}'` },
  });

/** Gives a structured answer, in the agent's own way where it has one. */
export const answer = (value) => (request) =>
  request.tools.includes('StructuredOutput')
    ? call({ StructuredOutput: value })(request)
    : { content: JSON.stringify(value) };

export const httpError =
  (status, headers = {}, error = {}) =>
  () => ({ status, headers, error: { code: status, type: 'scripted', message: 'The script says no.', ...error } });

export const AT_ONCE = { 'retry-after': '0', 'retry-after-ms': '1' };

/** An account with no credit left, as each provider reports it. */
export const NO_CREDIT = {
  anthropic: httpError(400, {}, { type: 'invalid_request_error', message: 'Your credit balance is too low.' }),
  openai: httpError(429, AT_ONCE, {
    type: 'insufficient_quota',
    code: 'insufficient_quota',
    message: 'You exceeded your current quota.',
  }),
};

/** Half a reply, at the model's output limit. */
export const cutOff = () => ({ content: 'I will now', finishReason: 'length' });

/** Drops the connection without an answer. */
export const hangUp = () => ({ hangUp: true });

/** Holds a step's reply until `gate`, a promise, resolves. */
export const held = (gate, step) => (request) => gate.then(() => step(request));

export class Model {
  /** Every request that the script answered: the conversation's `text`, the names of its `tools`, the JSON as `sent`, its `headers`. */
  requests = [];
  url = '';
  #steps = [];
  #exchanges = new Map();
  #arrivals = new EventEmitter();
  #mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 2 ** 16 });

  static async start() {
    const model = new Model();
    // aimock neither sets an error's headers nor keeps a request as it was sent, so a tag leads back to the exchange.
    model.#mock.mount('', {
      async handleRequest(request, response) {
        request.headers['x-aimock-context'] = randomUUID();
        const exchange = { sent: '', headers: { ...request.headers }, response };
        // Unlike `on`, this does not start the flow before aimock reads.
        request.prependListener('data', (chunk) => {
          exchange.sent += chunk;
        });
        model.#exchanges.set(request.headers['x-aimock-context'], exchange);
        return false;
      },
    });
    model.#mock.on({ predicate: () => true }, (body) => model.#reply(body));
    model.url = await model.#mock.start();
    // As a company's proxy does.
    const { server } = model.#mock.serverInstance;
    server.removeAllListeners('upgrade').on('upgrade', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
    return model;
  }

  /** Answers each request with the next step, a function of the request, and repeats the last. */
  script(...steps) {
    this.#steps = steps;
    this.requests = [];
  }

  /** Waits until the script has had this many requests. */
  async asked(count = 1) {
    while (this.requests.length < count) await once(this.#arrivals, 'request');
  }

  async stop() {
    const stopped = this.#mock.stop();
    for (const { response } of this.#exchanges.values()) response.destroy();
    await stopped;
  }

  async #reply(body) {
    // Agents ask for a conversation's title on the side, with no tools.
    if (!body.tools?.length) return { content: 'A title' };
    const texts = body.messages.map(({ content }) =>
      Array.isArray(content) ? content.map((part) => part.text).join('\n') : content,
    );
    const tools = body.tools.map((tool) => tool.function.name);
    const { sent, headers, response } = this.#exchanges.get(body._context);
    const request = { text: texts.join('\n'), tools, sent, headers };
    this.requests.push(request);
    this.#arrivals.emit('request');

    const step = this.#steps.length > 1 ? this.#steps.shift() : this.#steps[0];
    const reply = await step(request);
    if (reply.hangUp) response.destroy();
    else if (!reply.error) return { ...reply, usage };
    else {
      response
        .writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
        .end(JSON.stringify({ type: 'error', error: reply.error }));
    }
    return new Promise(() => {});
  }
}
