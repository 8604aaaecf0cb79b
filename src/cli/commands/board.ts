import { Command } from 'commander';

export const board = new Command('board');
