#!/usr/bin/env bash
set -euo pipefail

# Only a runner that is thrown away afterwards is changed. A self-hosted one brings its own sandbox.
if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && [ "${RUNNER_OS:-}" = Linux ]; then
  sudo apt-get update -qq
  sudo apt-get install -y -qq bubblewrap
  # Ubuntu 24.04 lets only the programs that have a profile make user namespaces.
  if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
    echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo apparmor_parser --replace
  fi
fi

cd "$(dirname "$0")/.."
npm ci --include=dev --ignore-scripts --loglevel=error
npm run --silent build
