# These run the `repopilot` that is on the PATH.
- id: repopilot
  name: Prove the staged changes
  entry: repopilot hooks run pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
- id: repopilot-push
  name: Prove the commits to be pushed
  entry: repopilot hooks run pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
