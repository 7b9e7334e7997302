# The real agent CLIs, which the tests run against a scripted model. They are not dependencies of the package.
agent_clis=(@openai/codex@0.177.3 @anthropic-ai/claude-code@2.1.358 @google/gemini-cli@0.72.0)
agent_folder="$TOOLS/agent-clis"
if [ "$(cat "$agent_folder/installed" 2>/dev/null)" != "${agent_clis[*]}" ]; then
  npm install --prefix "$agent_folder" --ignore-scripts --no-audit --no-fund --loglevel=error "${agent_clis[@]}"
  # Without its install script, `claude` is only a stub.
  node "$agent_folder/node_modules/@anthropic-ai/claude-code/install.cjs"
  echo "${agent_clis[*]}" >"$agent_folder/installed"
fi
export TEST_AGENT_CLIS="$agent_folder/node_modules/.bin"
