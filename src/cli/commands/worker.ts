import { Command } from 'commander';

export const worker = new Command('worker');
