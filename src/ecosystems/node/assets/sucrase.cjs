// The build bundles this file, so that TypeScript and ES modules load whatever a project has installed.
module.exports = require("sucrase");
