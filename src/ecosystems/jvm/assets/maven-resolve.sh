# Runs a Maven command so that it downloads all that it needs, and runs none of the project's tests.
# Surefire fetches its provider only when it has a class to run, so each module is given an empty one.
set -e
work=$(mktemp -d)
echo 'package repopilot; public class Probe {}' >"$work/Probe.java"
javac -d "$work" "$work/Probe.java"
find . -name pom.xml | while read -r pom; do
  mkdir -p "${pom%pom.xml}target/test-classes"
  cp -R "$work/repopilot" "${pom%pom.xml}target/test-classes"
done

resolve() {
  "$@" --batch-mode --fail-never -Dtest=repopilot/Probe -Dit.test=repopilot/Probe -DfailIfNoTests=false \
    -Dsurefire.failIfNoSpecifiedTests=false -Dfailsafe.failIfNoSpecifiedTests=false -Dit.failIfNoSpecifiedTests=false \
    -Dmaven.test.failure.ignore=true -Dmaven.compiler.failOnError=false >"$work/log" 2>&1
}
fail() {
  grep -E '\[(ERROR|FATAL)\] +[^ ]' "$work/log" | head -n 5 | grep . || tail -n 15 "$work/log"
  exit 1
}

resolve "$@" || fail
# Only now is it known that a plug-in wants a later Maven.
repository=$(printf '%s\n' "$@" | sed -n 's/^-Dmaven.repo.local=//p' | tail -n 1)
grep 'requires Maven version' "$work/log" >>"$repository/refusals.log" || true
# A repository that lacks something must not be sealed, unless that is a module which did not build.
if grep -Eq '\[ERROR\].*(Could not transfer|Plugin .* could not be resolved|Detected (JDK|Maven) )' "$work/log"; then fail; fi
for artifact in $(sed -n 's/.*\[ERROR\].*Could not find artifact [^: ]*:\([^: ]*\):.*/\1/p' "$work/log"); do
  grep -qF ":$artifact >-" "$work/log" || fail
done
# Later bases share this set-up, so one that does not build must still get its provider.
if grep -q 'BUILD FAILURE' "$work/log"; then resolve mvn surefire:test || true; fi
