import { GafferError } from '../domain/errors.js';

/** GitHub wants no further request before `until`, an ISO time. */
export class RateLimited extends GafferError {
  constructor(readonly until: string) {
    super('github_failed', `GitHub's rate limit is reached. Try again at ${until}.`);
  }
}

/** A fault of the network or of GitHub, which is likely to pass. */
export class GitHubUnavailable extends GafferError {
  constructor(message: string) {
    super('github_failed', `GitHub is unavailable: ${message}`);
  }
}

/** GitHub said no, and asking again will not change that. */
export class GitHubRefusal extends GafferError {
  constructor(
    readonly httpStatus: number,
    message: string,
  ) {
    super('github_failed', message);
  }
}

export const refusedWith = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof GitHubRefusal && statuses.includes(error.httpStatus);
