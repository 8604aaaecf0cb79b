import type { Host } from './types.js';

export const reconcileActivities = (_host: Host) => ({});
