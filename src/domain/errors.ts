export type ErrorCode =
  /** Bad usage, configuration or task input. No run exists yet. */
  | 'invalid_input'
  | 'not_found'
  /** The run is in no state for this, such as a steer with no coder running. */
  | 'refused'
  /** The run's files are on another host. */
  | 'elsewhere'
  /** A process could not be proved gone. */
  | 'unproven'
  | 'unsupported_format'
  | 'missing_program'
  /** The sandbox does not work on this machine. No run exists yet. */
  | 'no_sandbox'
  | 'service_unavailable'
  | 'git_failed'
  | 'github_failed';

/** A failure that Gaffer expects. Its message says where, what, and what to do. */
export class GafferError extends Error {
  override readonly name = 'GafferError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export class NoSandbox extends GafferError {
  /** `isUsersChoice` unless the repository asks for the sandbox, which the user's own settings cannot undo. */
  constructor(
    readonly why: string,
    readonly isUsersChoice: boolean,
  ) {
    super(
      'no_sandbox',
      `The sandbox does not work here: ${why}\nTo let agents do all that you can instead, give --no-sandbox, or set sandbox = false.`,
    );
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a system error or a GafferError. */
export const codeOf = (error: unknown): unknown => (error as { code?: unknown } | null | undefined)?.code;

export const refused = (message: string) => new GafferError('refused', message);
export const invalidInput = (message: string) => new GafferError('invalid_input', message);

/** Whether a message says that the machine was out of processes or descriptors, which passes. */
export const isShortage = (message: string): boolean => /\bspawn\w* .*\b(EAGAIN|ENOMEM|EMFILE|ENFILE)\b/.test(message);
