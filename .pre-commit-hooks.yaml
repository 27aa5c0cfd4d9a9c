# A change to one file, or its removal, can break another, so each hook checks the whole repository.
- id: promptls
  name: promptls
  description: Check the files that configure an AI agent's prompt
  entry: promptls check
  language: rust
  pass_filenames: false
  always_run: true
