# Helpers for the later steps, and the sandbox.
TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/repopilot-ci"
LOCKS="$TOOLS/locks"
mkdir -p "$LOCKS"

# Steps run side by side, and neither package manager can.
apt_get() { flock "$LOCKS/apt.lock" apt-get -qq "$@" >/dev/null; }

debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  apt_get install -y --no-install-recommends "$@"
}

# conda_forge FOLDER PACKAGE...: installs into $TOOLS/FOLDER.
conda_forge() {
  [ -d "$TOOLS/$1/bin" ] || flock "$LOCKS/conda.lock" micromamba create -q -y -p "$TOOLS/$1" -c conda-forge "${@:2}" >/dev/null
}

apt_get update
debian bubblewrap iproute2
