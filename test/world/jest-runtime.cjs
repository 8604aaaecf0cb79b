// Jest refuses import() once a test has ended, even while concurrent ones still run. The client loads its parts that way.
const { default: Runtime } = require('jest-runtime');

module.exports = class extends Runtime {
  leaveTestCode() {}
};
