import { ACP_LACKS, describeContract } from './contract.js';

describeContract('gemini', { lacks: ACP_LACKS });
