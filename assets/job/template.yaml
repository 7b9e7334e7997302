# Check this job with `repopilot doctor --job FILE`, and try it offline with `repopilot start FILE --fake`.
name: my-job
objective: Say here what should change, and how to tell that it is done.
repository: .

# All that a patch may change. Keep it narrow.
allowed_paths:
  - { kind: tree, path: src }
  - { kind: tree, path: tests }
  # - { kind: file, path: README.md }
  # - { kind: glob, pattern: "docs/**/*.md" }
# A command that is left out is detected.
test_commands:
  # baseline: pytest -q
  # fast: pytest -q tests/unit
  # final: pytest -q
  allow_shell: false

# Each role takes a provider that `repopilot agents list` shows, or { command: [argv], timeout_seconds: 3600 }.
agents:
  implementer: codex
  auditor: gemini
  reviewer: claude

retry_policy:
  delays_seconds: [60, 300, 900, 1800, 3600]
  max_attempts: 8
  jitter_fraction: 0.1

gates:
  # true lets the agents start, with the network and with no ceiling on their cost.
  allow_network: false
  allow_git_writes: false
  require_clean_baseline: false
  max_changed_files: 200
  max_context_bytes: 2000000

review:
  max_correction_rounds: 3
  repair_malformed_output_once: true

# What must stay true. Every role is told.
scientific_invariants: []
