export { runBoard } from './run-board.js';
