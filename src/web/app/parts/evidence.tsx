import { ShieldCheckIcon, ShieldIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import type { Proof } from '../../../domain/proof/proof.js';
import { proofMark } from '../../../domain/words.js';
import { runAddress } from '../data/address.js';
import { Sign } from './marks.js';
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

export const Caution = ({ text }: { text: string }) => (
  <div className="signed">
    <Sign mark="warn" size={14} />
    <Prose text={text} />
  </div>
);

export const LogLink = ({ runId, name, children }: { runId: string; name: string; children: string }) => (
  <p>
    <Link href={runAddress(runId, name)}>{children}</Link>
  </p>
);

/** Set apart from the proof, since it is no evidence. */
export const CoderSays = ({ summary }: { summary: string }) => (
  <div className="account">
    <span>The coder says</span>
    <Prose text={summary} />
  </div>
);
