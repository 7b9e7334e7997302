#!/usr/bin/env bash
# Judges INPUT_BASE...INPUT_HEAD, writes the job summary and the outputs, and exits as `repopilot verify` does.
set -euo pipefail

# A variable that is not set gives an empty input, which means the same as none.
: "${INPUT_PATH:=.}" "${INPUT_BASE:=${EVENT_BASE-}}" "${INPUT_HEAD:=${EVENT_HEAD-}}"

repopilot=(node "$(dirname "$0")/../bin/repopilot.js" -C "$INPUT_PATH")
scratch=$(mktemp -d "$RUNNER_TEMP/repopilot-XXXXXX")
export REPOPILOT_HOME="${REPOPILOT_HOME:-$scratch}"
# A store of its own, so that `last` is this run even when jobs share a home.
repopilot+=(--db "$scratch/runs.db")

give_up() {
  printf '## RepoPilot\n\nThe change could not be judged. %s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  echo "::error::The change could not be judged. $1"
  exit "$2"
}

if [ -z "$INPUT_BASE" ] || [ -z "$INPUT_HEAD" ]; then
  give_up "Run this on pull_request, or give the inputs base and head." 64
fi
if [ "$(git -C "$INPUT_PATH" rev-parse --is-shallow-repository)" != false ]; then
  give_up "It needs a checkout made with fetch-depth: 0." 64
fi

flags=(--format markdown)
while read -r line; do
  line=${line%$'\r'}
  if [[ $line =~ ^(--[a-z-]+)=[[:space:]]*$ ]]; then
    # Without any other flag the proof may be weaker than its author meant.
    [ "${BASH_REMATCH[1]}" = --accept ] || echo "::warning::${BASH_REMATCH[1]} has no value, and is left out."
  elif [ -n "$line" ]; then
    flags+=("$line")
  fi
done <<<"${INPUT_ARGS-}"
accept=$(tr -d '[:space:]' <<<"${INPUT_ACCEPT-}")
[ -z "$accept" ] || flags+=("--accept=$accept")

# The runner obeys commands in the log, and a patch chooses the names of its files and tests.
# One stream keeps the order of what follows.
exec 2>&1
resume=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$resume"
status=0
"${repopilot[@]}" verify "${flags[@]}" -- "$INPUT_BASE...$INPUT_HEAD" >"$scratch/report.md" || status=$?
cat "$scratch/report.md"
printf '\n::%s::\n' "$resume"

# Verdicts exit 0 to 4. So does a crash of Node itself, which prints no report.
if [ "$status" -gt 4 ] || [ ! -s "$scratch/report.md" ]; then
  give_up "The log of this step says why." "$((status > 4 ? status : 70))"
fi
cat "$scratch/report.md" >>"$GITHUB_STEP_SUMMARY"

# `status` exits as the verdict does.
"${repopilot[@]}" status last --json >"$scratch/run.json" || true
node -p '
  const [{ verdict, patch_sha256 }] = require(process.argv[1]).attempts;
  "verdict=" + verdict + "\npatch-sha256=" + patch_sha256' "$scratch/run.json" >>"$GITHUB_OUTPUT"
exit "$status"
