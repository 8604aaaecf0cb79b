import type { Cluster, Finding } from '../findings.js';
import { plainPath, words } from './originals.js';

/** A cluster only groups and quotes, so that it cannot carry a claim that no reviewer made. */
export function* unfounded(clusters: Cluster[], findings: Finding[]): Generator<string> {
  const texts = findings.map(({ provenance }) => provenance.map((source) => words(source.original_description)));

  for (const [index, { anchor_file, label, members }] of clusters.entries()) {
    const at = `root_cause_clusters[${index}]`;
    const distinct = new Set(members.map(({ finding_index }) => finding_index)).size;
    if (distinct < 2) yield `${at}.members: needs two or more different findings. Add one, or remove the cluster.`;
    else if (distinct < members.length) yield `${at}.members: names a finding twice.`;

    for (const [place, { finding_index, quote }] of members.entries()) {
      const member = `${at}.members[${place}]`;
      const name = `consolidated_findings[${finding_index}]`;
      const finding = findings[finding_index];
      if (!finding) {
        yield `${member}.finding_index: there is no ${name}.`;
        continue;
      }
      if (plainPath(finding.file) !== plainPath(anchor_file)) {
        yield `${member}: the file of ${name} is ${JSON.stringify(finding.file)}, not the anchor_file ${JSON.stringify(anchor_file)}.`;
      }
      if (!texts[finding_index]?.some((text) => text.includes(words(quote)))) {
        yield `${member}.quote: must be copied from an original_description of ${name}.`;
      }
    }

    if (label && !members.some(({ quote }) => words(quote).includes(words(label)))) {
      yield `${at}.label: must be copied from one of the cluster's quotes, or be null.`;
    }
  }
}
