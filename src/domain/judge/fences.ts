export interface Fence {
  /** In lower case. Empty for an unlabelled fence. */
  label: string;
  body: string;
}

// Only `*` is sure to repeat without a stack, which a run of millions would overflow.
const MARKER = /^(?:````*|~~~~*)/;
const ON_ONE_LINE = /^```(?:json)? ?(\{.*)```$/i;

/** A text's fenced blocks, at any indentation. One that is never closed runs to the end. */
export function fencesIn(text: string): Fence[] {
  const fences: { label: string; lines: string[] }[] = [];
  let opener: string | undefined;

  for (const line of text.split(/\r\n?|\n/).map((line) => line.trim())) {
    const marker = MARKER.exec(line)?.[0];
    if (opener) {
      if (marker === line && marker.startsWith(opener)) opener = undefined;
      else fences.at(-1)?.lines.push(line);
    } else if (marker) {
      const info = line.slice(marker.length).trim();
      // Markdown calls this a code span, but passing over it would let an earlier draft stand as the answer.
      const squeezed = ON_ONE_LINE.exec(line)?.[1];
      if (squeezed) fences.push({ label: 'json', lines: [squeezed] });
      else if (marker.startsWith('~') || !info.includes('`')) {
        opener = marker;
        fences.push({ label: info.split(/[\s{]/, 1).join('').toLowerCase(), lines: [] });
      }
    }
  }
  return fences.map(({ label, lines }) => ({ label, body: lines.join('\n') }));
}
