import { describeContract } from './contract.js';

const lacks = ['control of instructions', 'control of tools', 'structured output', 'reset times'];

describeContract('gemini', { lacks });
describeContract('opencode-acp', { lacks: [...lacks, 'statuses', 'usage of every request'] });
