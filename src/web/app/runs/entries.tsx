import { memo } from 'react';
import { clip } from '../../../domain/text.js';
import type { TranscriptEntry } from '../../../domain/turn.js';
import { Fold } from '../parts/fold.js';
import { Sign } from '../parts/marks.js';
import { Prose, plain } from '../parts/text.js';

type Of<Type> = Extract<TranscriptEntry, { type: Type }>;

/** What a process said. A tool's call and its result are one line, which opens. */
export const Entries = memo(function Entries({ entries }: { entries: TranscriptEntry[] }) {
  const results = new Map(entries.flatMap((entry) => (entry.type === 'tool.finished' ? [[entry.id, entry]] : [])));
  const calls = new Set(entries.flatMap((entry) => (entry.type === 'tool.started' ? entry.id : [])));
  return entries.map((entry, index) => {
    const key = 'id' in entry ? `${entry.type} ${entry.id}` : index;
    if (entry.type === 'tool.started') return <Tool key={key} call={entry} result={results.get(entry.id)} />;
    if (entry.type === 'tool.finished') return !calls.has(entry.id) && <Tool key={key} result={entry} />;
    return <Entry key={key} entry={entry} />;
  });
});

function Entry({ entry }: { entry: TranscriptEntry }) {
  switch (entry.type) {
    case 'output':
      return <pre>{plain(entry.text)}</pre>;
    case 'text':
      return <p className="prose said">{plain(entry.text).trim()}</p>;
    case 'steered':
      return <Steer from="Received" text={entry.text} />;
    case 'notice':
      return <p className="prose dim">{plain(entry.message)}</p>;
    case 'finished': {
      const { end } = entry;
      if (end.result !== 'completed') return <p className="prose bad">{plain(end.message)}</p>;
      return end.structured !== undefined && <pre>{plain(JSON.stringify(end.structured, null, 2))}</pre>;
    }
    default:
      return null;
  }
}

/** A tool's input is often JSON, whose first string is the path or the pattern. */
const gistOf = (input: string): string => /^\{"\w+":"([^"\\]+)"/.exec(input)?.[1] ?? input;

function Tool({ call, result }: { call?: Of<'tool.started'>; result?: Of<'tool.finished'> }) {
  const summary = (
    <>
      <Sign mark={result ? (result.failed ? 'bad' : 'good') : 'none'} size={12} />
      <strong>{call?.name ?? 'Result'}</strong>
      {result?.failed && <span className="bad">failed</span>}
      <code>{clip(plain(gistOf(call?.input ?? result?.output ?? '')), 200)}</code>
    </>
  );
  return (
    <Fold className="tool" summary={summary}>
      {call && <pre>{plain(call.input)}</pre>}
      {result?.output && <pre>{plain(result.output)}</pre>}
    </Fold>
  );
}

export const Steer = ({ from, text }: { from: string; text: string }) => (
  <div className="steer">
    <strong>{from}</strong>
    <Prose text={text} />
  </div>
);
