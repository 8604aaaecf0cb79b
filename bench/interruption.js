// The service is detached, so it would outlive a Ctrl-C that ended this process at once. Instead the line under way
// fails, as the command that it waits for gets the signal too, and its world is closed as usual.
const controller = new AbortController();
process.on('SIGINT', () => controller.abort());

export const interrupted = controller.signal;
