// The repopilot.yaml that would give tests what their failure says that they lack.

const SERVICES = [
  ["postgresql", /postgres|psycopg|\b5432\b/i],
  ["mysql", /mysql|mariadb|\b3306\b/i],
  ["redis", /redis|\b6379\b/i],
] as const;
const VARIABLE =
  /KeyError: ['"]([A-Z][A-Z\d_]+)['"]|\b([A-Z][A-Z\d]*_[A-Z\d_]+)['"`]? (?:environment variable )?(?:is (?:not set|required|missing|undefined)|must be set|not (?:set|found))/;

export function remedyFor(failures: readonly string[], isUnreachable: boolean): string {
  const text = failures.join("\n");
  const services = isUnreachable ? SERVICES.filter(([, shape]) => shape.test(text)).map(([name]) => name) : [];
  const variable = VARIABLE.exec(text)?.slice(1).find(Boolean);
  const lines = [
    ...(services.length > 0 ? [`services: [${services.join(", ")}]`] : []),
    ...(variable ? [`env: { ${variable}: "its value" }`] : []),
  ];
  return lines.length > 0
    ? `Commit a repopilot.yaml with:\n${lines.join("\n")}`
    : "`repopilot doctor` shows how tests are set up. Give them what they lack in repopilot.yaml: `services`, `env` or `setup`.";
}
