// What the parts of the scripted GitHub share.

export const OWNER = 'acme';
export const NAME = 'widgets';
export const SITE = `https://github.example/${OWNER}/${NAME}`;
/** The person whose token Gaffer has, and in whose name it writes. */
export const TOKEN_OWNER = 'maintainer';

export const failure = (status, message, more = {}) => ({ status, body: { message, status: `${status}`, ...more } });
export const NOT_FOUND = failure(404, 'Not Found');
export const found = (body) => (body ? { body } : NOT_FOUND);

export const person = (login) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
export const inState = (item, { state = 'open' }) => state === 'all' || item.state === state;
