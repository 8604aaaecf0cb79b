import type { Host } from './types.js';

export const boardActivities = (_host: Host) => ({});
