name: Verify

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Use the base's RepoPilot, so that a pull request is not its own judge
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: git checkout --quiet --detach "$BASE"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: ./
        with:
          args: --test-timeout=1800
