# A browser for the review page, a certificate for a git host on loopback, and a fuzzer for the API.
debian chromium openssl python3-venv
if [ ! -x "$TOOLS/schemathesis/bin/st" ]; then
  python3 -m venv "$TOOLS/schemathesis"
  "$TOOLS/schemathesis/bin/pip" install --quiet schemathesis==4.32.5
fi
export TEST_SCHEMATHESIS="$TOOLS/schemathesis/bin/st"
