import { existsSync } from 'node:fs';
import { dirname } from 'node:path';

/** The path itself, or the closest folder above it that exists. */
export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));
