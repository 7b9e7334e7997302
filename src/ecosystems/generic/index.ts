// What belongs to no language, and the little that is known of languages with no folder of their own.
import type { Ecosystem } from "../../project/ecosystem.js";
import { expandMake, readByMake, TASK_FILES, testTargets } from "./make.js";
import { expandShell } from "./shell-scripts.js";
import { genericSyntax } from "./syntax/index.js";
import { workflowCommands } from "./workflows.js";

export const generic: Ecosystem = {
  name: "generic",
  files: {
    extensions: [],
    otherRunnersSettings: /(^|\/)(\.rspec|phpunit\.xml(\.dist)?)$/,
  },
  managers: [],
  runners: [],
  commands: {
    wrappers: [{ start: /^(env|exec|time)(?= )/, valued: /^-u$/ }],
    purposes: [
      ["nothing", /^(echo|printf|true|:)( |$)/],
      ["nothing", /^(sudo|apt(-get)?|brew|git submodule|which|command -v)( |$)/],
      ["container", /^(docker(-compose)?|podman)( |$)/],
      ["lint", /^(shellcheck|yamllint|codespell|typos|actionlint|hadolint)( |$)/],
      ["test", /^(bats|rspec|phpunit)( |$)/],
      ["build", /^protoc( |$)/],
      ["chore", /^(rm|mkdir|cp|mv|ln|touch|chmod|sleep)( |$)/],
    ],
    expand: async (call, follower) => (await expandShell(call, follower)) ?? expandMake(call, follower),
    customary: async (files, folder) => [
      ...(await testTargets(files, folder)),
      ...(await workflowCommands(files, folder)),
    ],
    scriptFiles: TASK_FILES,
    reads: readByMake,
  },
  failures: {},
  syntax: genericSyntax,
};
