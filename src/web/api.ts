import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { streamSSE } from 'hono/streaming';
import type { ZodMiniType } from 'zod/mini';
import type { Gaffer } from '../client/index.js';
import { GafferError, invalidInput, messageOf } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { actionsOf } from './actions.js';
import { withNotes } from './notes.js';
import { ACTIONS, type Failure, READS } from './protocol.js';
import { readsOf } from './reads.js';

const STATUS = { invalid_input: 400, not_found: 404, refused: 409, elsewhere: 409, service_unavailable: 503 } as const;

export function apiOf(gaffer: Gaffer): Hono {
  const read = dispatcher(READS, readsOf(gaffer));
  const act = dispatcher(ACTIONS, actionsOf(gaffer));
  const limit = bodyLimit({
    maxSize: 4 * LIMITS.taskBytes,
    onError: () => Promise.reject(invalidInput('The text is too long.')),
  });
  return new Hono()
    .get('/changes', (c) =>
      streamSSE(c, async (stream) => {
        const left = new AbortController();
        stream.onAbort(() => left.abort());
        try {
          for await (const change of gaffer.changes(left)) await stream.writeSSE({ data: JSON.stringify(change) });
        } catch {
          // However the stream ends, a page that is still open connects again and reads everything afresh.
        }
      }),
    )
    .get('/:name', async (c) => c.json(await read(c.req.param('name'), c.req.query())))
    .post('/:name', limit, async (c) => {
      const input = await c.req.json().catch(() => Promise.reject(invalidInput('The request is not JSON.')));
      return c.json(await withNotes(() => act(c.req.param('name'), input)));
    })
    .onError((error, c) => {
      const code = error instanceof GafferError ? error.code : 'internal';
      const status = code in STATUS ? STATUS[code as keyof typeof STATUS] : 500;
      return c.json({ code, message: messageOf(error) } satisfies Failure, status);
    });
}

/** Calls the handler of that name, with input that has passed its schema. */
function dispatcher<Name extends string>(
  schemas: Record<Name, ZodMiniType>,
  handlers: Record<Name, (input: never) => Promise<object | null>>,
) {
  const isKnown = (name: string): name is Name => Object.hasOwn(schemas, name);
  return (name: string, input: unknown) => {
    if (!isKnown(name)) throw new GafferError('not_found', `There is no call ${JSON.stringify(name)}.`);
    const { data, error } = schemas[name].safeParse(input, { error: () => 'is not valid' });
    const issue = error?.issues[0];
    if (issue) throw invalidInput(`The ${issue.path.join('.') || 'request'} ${issue.message}.`);
    return handlers[name](data as never);
  };
}
