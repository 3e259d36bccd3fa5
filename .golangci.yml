version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, nilerr, copyloopvar, usestdlibvars, intrange]
  exclusions:
    generated: disable
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
  exclusions:
    generated: disable
