import { GafferError } from '../domain/errors.js';

/** The code is public, and older than the other forges. */
export class ForgeError extends GafferError {
  constructor(message: string) {
    super('github_failed', message);
  }
}

/** The server wants no further request before `until`, an ISO time. */
export class RateLimited extends ForgeError {
  constructor(
    server: string,
    readonly until: string,
  ) {
    super(`${server}'s rate limit is reached, until ${until}.`);
  }
}

/** A fault of the network or of the server, which is likely to pass. */
export class ForgeUnavailable extends ForgeError {
  constructor(server: string, message: string) {
    super(`${server} is unavailable: ${message}`);
  }
}

/** The user's certificates or proxy keep the server out of reach. In mid-run that may pass, as a hotel's login page does. */
export class ForgeShutOut extends ForgeUnavailable {}

/** The server said no, and asking again will not change that. */
export class ForgeRefusal extends ForgeError {
  constructor(
    readonly httpStatus: number,
    message: string,
  ) {
    super(message);
  }
}

export const willPass = (error: unknown): error is RateLimited | ForgeUnavailable =>
  error instanceof RateLimited || error instanceof ForgeUnavailable;

export const refusedWith = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ForgeRefusal && statuses.includes(error.httpStatus);

/** Answers with nothing if the request is refused with one of these statuses. */
export const unless = <T>(statuses: number[], request: Promise<T>): Promise<T | undefined> =>
  request.catch((error) => (refusedWith(error, ...statuses) ? undefined : Promise.reject(error)));

/** Where the token may not look, or where this server has no such thing or no such commit. */
export const unlessHidden = <T>(request: Promise<T>) => unless([403, 404, 422], request);

export const unlessGone = <T>(request: Promise<T>) => unless([404, 410], request);
