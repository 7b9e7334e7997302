# Helpers for the later steps, and the sandbox.
TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/repopilot-ci"
mkdir -p "$TOOLS"

debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_forge FOLDER PACKAGE...: installs into $TOOLS/FOLDER.
conda_forge() {
  [ -d "$TOOLS/$1/bin" ] || micromamba create -q -y -p "$TOOLS/$1" -c conda-forge "${@:2}" >/dev/null
}

debian bubblewrap iproute2
