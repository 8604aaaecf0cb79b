import { isIP } from 'node:net';
import { invalidInput } from '../domain/errors.js';

const LEVELS = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR'] as const;

export interface TelemetrySettings {
  level: (typeof LEVELS)[number];
  /** Where Prometheus finds the metrics. */
  metrics?: string;
}

export function telemetrySettings({ GAFFER_LOG_LEVEL, GAFFER_METRICS }: NodeJS.ProcessEnv): TelemetrySettings {
  const level = LEVELS.find((known) => known === (GAFFER_LOG_LEVEL || 'info').toUpperCase());
  if (!level) throw invalid('GAFFER_LOG_LEVEL', GAFFER_LOG_LEVEL, `one of ${LEVELS.join(', ').toLowerCase()}`);
  if (!GAFFER_METRICS) return { level };

  const [, host = '127.0.0.1', port] = GAFFER_METRICS.match(/^(?:(.+):)?(\d+)$/) ?? [];
  const isAddress = isIP(host) === 4 || isIP(host.match(/^\[(.+)\]$/)?.[1] ?? '') === 6;
  if (isAddress && Number(port) >= 1 && Number(port) <= 65_535) return { level, metrics: `${host}:${Number(port)}` };
  throw invalid('GAFFER_METRICS', GAFFER_METRICS, 'a port such as 9464, or an IP address and a port');
}

const invalid = (name: string, value: unknown, expected: string) =>
  invalidInput(`${name} is ${JSON.stringify(value)}. Set it to ${expected}.`);
