import { nextSteps } from '../../domain/next.js';
import type { Run } from '../../domain/run.js';
import { commandLine } from './text.js';

export const nextCommands = (run: Run): string[] => nextSteps(run).map((words) => commandLine(...words));
