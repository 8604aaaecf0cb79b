import { describeContract } from './contract.js';

describeContract('pi', { lacks: ['structured output', 'reset times'] });
