import { ACP_LACKS, describeContract } from './contract.js';

describeContract('opencode-acp', { lacks: [...ACP_LACKS, 'statuses'] });
