/** The rooms, from the top. A room may import from its own row and the rows below. */
const rows = [
  ["cli", "http", "mcp"],
  ["app"],
  ["run"],
  ["proof", "agents", "search", "apply"],
  ["ecosystems"],
  ["project"],
  ["environments"],
  ["sandbox", "git", "patch", "syntax", "store", "github", "reports"],
  ["core"],
];
const inside = (rooms) => `^src/(${rooms.join("|")})/`;

export default {
  forbidden: [
    ...rows.slice(1).map((row, above) => ({
      name: `${row.join("-")}-imports-down`,
      severity: "error",
      from: { path: inside(row) },
      to: { path: inside(rows.slice(0, above + 1).flat()) },
    })),
    {
      name: "faces-call-use-cases",
      severity: "error",
      from: { path: inside(rows[0]) },
      to: { path: inside(rows.slice(2, -1).flat()), pathNot: inside(["reports"]), dependencyTypesNot: ["type-only"] },
    },
    {
      name: "core-does-no-io",
      severity: "error",
      from: { path: inside(["core"]) },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|path|url|util)$" },
    },
    {
      name: "ecosystems-through-their-table",
      severity: "error",
      from: { pathNot: inside(["ecosystems"]) },
      to: { path: "^src/ecosystems/[^/]+/" },
    },
    {
      name: "ecosystems-stand-alone",
      severity: "error",
      from: { path: "^src/ecosystems/([^/]+)/" },
      to: { path: inside(["ecosystems"]), pathNot: "^src/ecosystems/$1/" },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
