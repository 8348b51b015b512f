version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - exhaustive
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      # Of an error's codes, and of a library's long lists, a switch wants only a few.
      ignore-enum-types: ^(mycelium/internal/memory\.Code|reflect|golang\.org/|github\.com/)
  exclusions:
    generated: strict
    paths: [node_modules, .venv, .cache]
    rules:
      # Errors are sentences for people: they may start with a name and end with a full stop.
      - linters: [staticcheck]
        text: ST1005
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
