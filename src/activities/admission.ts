import type { Host } from './types.js';

export const admissionActivities = (_host: Host) => ({});
