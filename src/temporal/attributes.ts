import type { Client } from '@temporalio/client';
import { messageOf } from '../domain/errors.js';
import { SEARCH_ATTRIBUTES } from '../domain/search-attributes.js';
import { inTime } from './timeouts.js';

/** Gaffer's search attributes that the namespace lacks. Each is searched for, since listing takes an operator's rights. */
export async function missingAttributes(client: Client): Promise<string[]> {
  const searches = SEARCH_ATTRIBUTES.map((name) =>
    inTime(client, () => client.workflow.count(`${name} = ''`)).then(
      () => [],
      (error) => (/search attribute/i.test(messageOf(error.cause)) ? [name] : []),
    ),
  );
  return (await Promise.all(searches)).flat();
}
