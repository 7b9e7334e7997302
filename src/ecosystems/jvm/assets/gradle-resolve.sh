# gradle-resolve.sh SEALED COMMAND...: runs a Gradle command with the user's settings, so that it downloads all that it needs.
assets=${0%/*}
mkdir -p "$1"
mirrors=$1/mirrors
shift
if ls "$HOME"/.gradle/init.* >/dev/null 2>&1; then
  set -- "$@" --init-script "$assets/gradle-mirrors.gradle" -Drepopilot.records=true "-Drepopilot.mirrors=$mirrors"
fi
log=$(mktemp)
"$@" repopilotResolve --init-script "$assets/gradle-resolve.gradle" >"$log" 2>&1
# A base that does not compile still has its dependencies. A cache that lacks one is not sealed.
if grep -E "Could not (GET|HEAD|get resource) |> Could not find [^ ]+:[^ ]+:" "$log"; then exit 1; fi
if ! grep -Eq '^> Task .*:repopilotResolve' "$log"; then
  sed -n '/^\* What went wrong/,/^\* Try/p' "$log" | head -n 15 | grep . || tail -n 15 "$log"
  exit 1
fi
