import { Client } from '@temporalio/client';
import { msToTs, tsToMs } from '@temporalio/common';
import type { NativeConnection } from '@temporalio/worker';
import { GafferError, messageOf } from '../domain/errors.js';
import { GC_AGE } from '../domain/upkeep.js';
import { missingAttributes } from '../temporal/attributes.js';

const INDEXED_VALUE_TYPE_KEYWORD = 2;
const DEFAULT_RETENTION_MS = 24 * 3_600_000;

/** Makes sure of the namespace and of Gaffer's search attributes in it, without which no run could move. */
export async function prepareNamespace(connection: NativeConnection, namespace: string): Promise<void> {
  const { workflowService, operatorService } = connection;
  await workflowService.describeNamespace({ namespace }).catch((cause) => {
    const message = `Temporal's namespace "${namespace}" cannot be used: ${messageOf(cause)}\nCheck TEMPORAL_NAMESPACE and the credentials.`;
    throw new GafferError('service_unavailable', message, { cause });
  });

  const missing = await missingAttributes(new Client({ connection, namespace }));
  if (missing.length === 0) return;
  const searchAttributes = Object.fromEntries(missing.map((name) => [name, INDEXED_VALUE_TYPE_KEYWORD]));
  await operatorService.addSearchAttributes({ namespace, searchAttributes }).catch((cause) => {
    // Another host may have come first.
    if (/already exist/i.test(messageOf(cause))) return;
    const message = `The namespace "${namespace}" lacks the Keyword search attributes ${missing.join(', ')}, and they could not be added: ${messageOf(cause)}\nHave its administrator add them.`;
    throw new GafferError('service_unavailable', message, { cause });
  });
}

/** Has the embedded server keep a closed workflow as long as `gc` keeps its run, unless an operator chose a time. */
export async function extendRetention({ workflowService }: NativeConnection, namespace: string): Promise<void> {
  const { config } = await workflowService.describeNamespace({ namespace });
  if (tsToMs(config?.workflowExecutionRetentionTtl) !== DEFAULT_RETENTION_MS) return;
  await workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl: msToTs(GC_AGE) } });
}
