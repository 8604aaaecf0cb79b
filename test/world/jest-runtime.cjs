// The client loads its parts with import(), which Jest gets wrong in two ways.
const { default: Runtime } = require('jest-runtime');

module.exports = class extends Runtime {
  /** Two graphs that are linked at once can each take a shared module for ready, so they take turns. */
  constructor(...args) {
    super(...args);
    const loader = this.esmLoader;
    const load = loader.linkAndEvaluateModule.bind(loader);
    let linked = Promise.resolve();
    loader.linkAndEvaluateModule = (module) => {
      const begun = linked.then(() => ({ evaluation: load(module), linking: loader.linkingMap.get(module) }));
      // Not its evaluation, which may itself wait for an import.
      linked = begun.then(({ linking }) => linking).catch(() => {});
      return begun.then(({ evaluation }) => evaluation);
    };
  }

  /** Jest refuses import() once a test has ended, even while concurrent ones still run. */
  leaveTestCode() {}
};
