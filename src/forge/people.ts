// What a forge and a tracker have in common: people, and what they say.

export interface Person {
  login: string;
  bot: boolean;
  /** Another login under which the same account is shown. */
  alias?: string;
}

export interface Remark {
  /** Sorts by age among the remarks of its kind, with digits read as numbers. */
  id: string;
  /** Undefined where nobody answers for the words, as for a deleted account. */
  author: Person | undefined;
  body: string;
  url: string;
}

/** Every method of a forge or a tracker can throw `RateLimited`, `ForgeUnavailable` or `ForgeRefusal`. */
export interface Project {
  /** As in "owner/name". */
  readonly path: string;
  /** Whether someone may push to the repository. False where the server will not tell. */
  canWrite(login: string): Promise<boolean>;
  /** Throws if the token is known to be too weak for Gaffer's writes. It changes nothing. */
  tryWriting(): Promise<void>;
}
