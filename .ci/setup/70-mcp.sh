# What the MCP server and the GitHub Action are checked with. The conformance suite runs on TEST_NODE_22.
conda_forge actionlint actionlint shellcheck
export TEST_ACTIONLINT="$TOOLS/actionlint/bin/actionlint"

export TEST_MCP_CONFORMANCE="$TOOLS/mcp-conformance/node_modules/.bin/conformance"
[ -e "$TEST_MCP_CONFORMANCE" ] ||
  npm install --prefix "$TOOLS/mcp-conformance" --ignore-scripts --loglevel=error @modelcontextprotocol/conformance@0.1.16

# One file of a package that unpacks to 400 MB.
export TEST_GITHUB_OPENAPI="$TOOLS/api.github.com.json"
[ -s "$TEST_GITHUB_OPENAPI" ] || (
  cd "$TOOLS"
  archive=$(npm pack --loglevel=error @octokit/openapi@24.0.0)
  tar -xzf "$archive" --strip-components=2 package/generated/api.github.com.json
  rm "$archive"
)
