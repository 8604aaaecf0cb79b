export { runBoard } from './board/run-board.js';
export { mergeQueue } from './merge-queue.js';
export { placement } from './placement.js';
export * from './reconcile.js';
export { runTask } from './run-task.js';
export { watchIssues } from './watch-issues.js';
