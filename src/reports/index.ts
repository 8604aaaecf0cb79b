export { type Evidence, readEvidence } from './evidence.js';
export { clearReports } from './report-files.js';
