version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, nilerr, nolintlint, revive, rowserrcheck, unconvert, unparam]
  settings:
    errcheck:
      # Failures here leave nothing to do, or show up in a later call on the same writer.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.Remove, os.RemoveAll, (io.Closer).Close, (*os.File).Close, (net.Listener).Close]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
