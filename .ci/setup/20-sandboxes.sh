# Debian's Docker, which the tests start as a private daemon, and the oldest bubblewrap that Debian serves.
# They are unpacked and not installed, so that no service starts and no program of the machine's is replaced.
debian libdevmapper1.02.1 libseccomp2

# unpack FOLDER PACKAGE...: unpacks into $TOOLS/FOLDER.
unpack() {
  [ -d "$TOOLS/$1" ] && return
  local work
  work=$(mktemp -d "$TOOLS/unpack.XXXXXX")
  (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "${@:2}")
  for package in "$work"/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
  mv "$work/root" "$TOOLS/$1"
  rm -r "$work"
}

unpack docker docker.io containerd runc tini
unpack old-bubblewrap "bubblewrap=$(apt-cache madison bubblewrap | awk '{ print $3 }' | sort -V | sed -n 1p)"

export TEST_DOCKER="$TOOLS/docker"
export TEST_OLD_BUBBLEWRAP="$TOOLS/old-bubblewrap/usr/bin"
