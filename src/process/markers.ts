// Gaffer finds what a launch, a lock's holder or a run's git has started by variables in the environment.

/** The names of those variables. Whatever is to outlive the process that starts it must not inherit them. */
export const MARKERS = /^GAFFER_(LAUNCH_\d+|HOLDER_\d+_\d+|GIT_[0-9a-f]+|SERVICE)$/;

/** Marks a part of the service. It serves every run, so it belongs to no launch, not even one that started it. */
export const SERVICE = { variable: 'GAFFER_SERVICE' };

/** Shell words that drop the marker in the limit on file locks. That limit is -x to bash, and -w to dash. */
export const DROP_LIMIT_MARKER = '{ ulimit -S -x unlimited || ulimit -S -w unlimited; } 2>/dev/null';
