import { ShieldCheckIcon, ShieldIcon } from '@primer/octicons-react';
import type { Proof } from '../../../domain/proof/proof.js';
import { proofMark } from '../../../domain/words.js';
import { Prose } from './text.js';

export function ProofLine({ proof }: { proof: Proof }) {
  const mark = proofMark(proof);
  return (
    <div className={`proof ${mark}`}>
      {mark === 'good' ? <ShieldCheckIcon /> : <ShieldIcon />}
      <strong>Proof</strong>
      <Prose text={proof.summary} />
    </div>
  );
}

/** Set apart from the proof, since it is no evidence. */
export const CoderSays = ({ summary }: { summary: string }) => (
  <div className="account">
    <span>The coder says</span>
    <Prose text={summary} />
  </div>
);
