// Statements that do nothing but say that something went wrong. They are told by their keys.
import type { Body, Statement } from './outline.js';

const GIVES_UP = [
  /^(?:throw|raise)\b/,
  /^(?:panic \(|(?:panic|unreachable|bail) !|log \. (?:Fatal|Panic))/,
  /^(?:process \. exit|sys \. exit|os \. Exit|System \. exit|(?:std :: )?process :: exit) \( [^0]/,
  /^(?:return )?(?:Err|Promise \. reject|reject) \(/,
  /^(?:return )?(?:next|callback|cb|done) \( (?:err|error|e) \)$/,
  // Go returns its error last.
  /^return (?:[^(]* [,.:{] )?(?:err|Err[A-Z]\w*|(?:fmt \. Errorf|errors \. \w+) \(.*)(?: \})*$/s,
];

const LOGS =
  /^(?:(?:self|this) \. )?(?:(?:console|_?log|_?logger|logging|slog|warnings|LOG|LOGGER|System \. err) \. \w+ \(|(?:eprintln|error|warn|info|debug|trace) !|fmt \. Fprint\w* \( os \. Stderr|print \(.*stderr)/s;

const WARNS = /^[^(]*(?:err|warn|exception|critical|fatal)|stderr/i;

export const logs = ({ key }: Statement): boolean => LOGS.test(key);

const givesUp = ({ key }: Statement): boolean =>
  // A part that was left for later is no error to report.
  GIVES_UP.some((pattern) => pattern.test(key)) && !/\btodo\b|not ?(?:yet )?implemented/i.test(key);

export function onlyReportError(statements: Statement[]): boolean {
  const reports = (it: Statement) => givesUp(it) || (logs(it) && WARNS.test(it.key));
  const leaves = ({ key }: Statement) => /^(?:return|continue|break)$/.test(key);
  return statements.some(reports) && statements.every((it) => reports(it) || logs(it) || leaves(it));
}

const MAKES_ERROR = /\.\s*(?:map_err|ok_or_else|with_context)$/;
const HANDLES_ERROR = /\.\s*(?:catch|unwrap_or_else)$/;

/** A branch that only reports an error, or a closure that stands for one, as in `.map_err(|_| Error::Empty)`. */
export function isErrorBranch({ heading, node, form, statements }: Body): boolean {
  if (heading === undefined) return onlyReportError(statements);
  const list = node.parent?.parent;
  const callee = (list?.type === 'arguments' && list.parent?.child('function')?.text) || '';
  if (MAKES_ERROR.test(callee)) return form === 'expression' || statements.length === 1;
  return HANDLES_ERROR.test(callee) && onlyReportError(statements);
}
