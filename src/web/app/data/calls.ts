import { QueryClient, type UseQueryOptions, useMutation, useQuery } from '@tanstack/react-query';
import type { Action, Answers, Failure, Input, Read } from '../../protocol.js';
import { announce, dismissFailures, type Notice } from '../parts/notices.js';
import { address } from './address.js';

export class CallError extends Error {
  readonly code: string;

  constructor({ code, message }: Failure) {
    super(message);
    this.code = code;
  }
}

/** The stream of changes says when to read again. The server is on this machine, so being offline means nothing. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: Number.POSITIVE_INFINITY, gcTime: 30_000, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

const UNREACHABLE = { code: 'unreachable', message: 'The dashboard does not answer. Is "gaffer web" still running?' };

async function call<T>(url: string, request?: RequestInit): Promise<T> {
  const response = await fetch(url, request).catch(() => Promise.reject(new CallError(UNREACHABLE)));
  const body = await response.json().catch(() => Promise.reject(new CallError(UNREACHABLE)));
  if (!response.ok) throw new CallError(body);
  return body;
}

type ReadOptions<Name extends Read> = Omit<UseQueryOptions<Answers[Name], CallError>, 'queryKey' | 'queryFn'> & {
  /** An answer that was read for another version is never shown. */
  version?: unknown;
};

export const useRead = <Name extends Read>(name: Name, input: Input<Name>, options: ReadOptions<Name> = {}) =>
  useQuery<Answers[Name], CallError>({
    ...options,
    queryKey: [name, input, options.version],
    queryFn: () => call(address(`/api/${name}`, input)),
  });

/** Shows `onDone`'s notice with what the client said meanwhile, or the failure, even on another screen. */
export const useAction = <Name extends Action>(name: Name, onDone?: (answer: Answers[Name]) => Notice | undefined) =>
  useMutation<Answers[Name] & { notes: string[] }, CallError, Input<Name>>({
    mutationFn: (input) =>
      call(address(`/api/${name}`), {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify(input),
        // Under "no-referrer" some browsers send "Origin: null".
        referrerPolicy: 'strict-origin',
      }),
    onMutate: dismissFailures,
    onSuccess(answer) {
      const notice = onDone?.(answer);
      const text = [notice?.text || [], answer.notes].flat().join('\n');
      const mark = answer.notes.length > 0 && notice?.mark !== 'bad' ? 'none' : notice?.mark;
      if (mark) announce({ ...notice, mark, text });
    },
    onError: ({ message }) => announce({ mark: 'bad', text: message }),
    onSettled: () => void queries.invalidateQueries(),
  });
