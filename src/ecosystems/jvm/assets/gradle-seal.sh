# gradle-seal.sh SEALED HOME_OF_TESTS OPTION...: keeps only the downloads of set-up's Gradle home, which has seen the
# user's settings. A second home, for tests, is filled with compiled build scripts.
set -e
sealed=$1
export GRADLE_USER_HOME=$2 GRADLE_RO_DEP_CACHE=$1
shift 2
mkdir -p "$GRADLE_USER_HOME/init.d" "$HOME/.gradle/caches/modules-2"
cp -R "$HOME/.gradle/caches/modules-2" "$sealed"
find "$sealed" \( -name '*.lock' -o -name gc.properties \) -exec rm {} +
if [ -f "$sealed/mirrors" ]; then
  cp "${0%/*}/gradle-mirrors.gradle" "$GRADLE_USER_HOME/init.d"
  echo "systemProp.repopilot.mirrors=$sealed/mirrors" >"$GRADLE_USER_HOME/gradle.properties"
fi
echo 'gradle.startParameter.offline = true' >"$GRADLE_USER_HOME/init.d/offline.gradle"
gradle help --init-script "${0%/*}/gradle-tests.gradle" -Drepopilot.events=/dev/null "$@" || true
rm -rf "$GRADLE_USER_HOME/daemon"
