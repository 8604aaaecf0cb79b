import { Command } from 'commander';

export const settle = new Command('settle');
