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

/** The user's certificates or proxy keep GitHub out of reach. In mid-run that may pass, as a hotel's login page does. */
export class GitHubShutOut extends GitHubUnavailable {}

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

/** Answers with nothing where the token may not look, or where this GitHub has no such thing or no such commit. */
export const unlessHidden = <T>(request: Promise<T>): Promise<T | undefined> =>
  request.catch((error) => (refusedWith(error, 403, 404, 422) ? undefined : Promise.reject(error)));
