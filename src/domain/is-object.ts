/** Not `instanceof Object`, which is false of an object with no prototype, or from another realm such as a test runner's. */
export const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
