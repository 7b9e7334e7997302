# maven-seal.sh REPOSITORY MODULE...: makes a local repository fit for tests, which see none of the user's settings.
set -e
cd "$1"
shift
# An installed module is the base's code, which would stand in for the copy's.
for module in "$@"; do
  for mark in "./$module"/*/_remote.repositories; do
    if grep -qs '>=$' "$mark"; then rm -r "${mark%/*}"; fi
  done
done
# Maven files these under the ID of the mirror that gave them.
find . \( -name _remote.repositories -o -name '*.lastUpdated' \) -exec rm {} +
find . -name 'maven-metadata-*.xml' | while read -r list; do
  [ -e "${list%/*}/maven-metadata-local.xml" ] || cp "$list" "${list%/*}/maven-metadata-local.xml"
done
