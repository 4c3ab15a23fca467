version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      # Tool errors are sentences for a model, many in the reference server's own words.
      checks: [all, -ST1005]
    # The layers, from the top. docs/design.md describes them.
    depguard:
      rules:
        production:
          files: ["$all", "!**/internal/testing/**", "!$test"]
          deny:
            - { pkg: undofs/internal/testing, desc: test support stays out of the binary }
        agent:
          files: ["**/internal/agent/**", "!$test"]
          deny:
            - { pkg: undofs/internal/cli, desc: imports run one way }
            - { pkg: undofs/internal/web, desc: imports run one way }
        web:
          files: ["**/internal/web/**", "!$test"]
          deny:
            - { pkg: undofs/internal/cli, desc: imports run one way }
            - { pkg: undofs/internal/agent, desc: imports run one way }
            - { pkg: undofs/tools, desc: imports run one way }
        tools:
          files: ["**/tools/**", "!$test"]
          deny:
            - { pkg: undofs/internal/cli, desc: imports run one way }
            - { pkg: undofs/internal/agent, desc: imports run one way }
            - { pkg: undofs/internal/web, desc: imports run one way }
        message:
          files: ["**/internal/message/**", "!$test"]
          deny:
            - { pkg: undofs/internal/cli, desc: imports run one way }
            - { pkg: undofs/internal/agent, desc: imports run one way }
            - { pkg: undofs/internal/web, desc: imports run one way }
            - { pkg: undofs/tools, desc: imports run one way }
        journal:
          files: ["**/journal/**", "!$test"]
          deny:
            - { pkg: undofs/internal/cli, desc: imports run one way }
            - { pkg: undofs/internal/agent, desc: imports run one way }
            - { pkg: undofs/internal/web, desc: imports run one way }
            - { pkg: undofs/tools, desc: imports run one way }
            - { pkg: undofs/internal/message, desc: imports run one way }
            - { pkg: github.com/modelcontextprotocol, desc: the journal does not depend on MCP }
        leaf:
          files: ["$all", "!**/cmd/**", "!**/tools/**", "!**/journal/**", "!**/internal/{cli,agent,web,message,testing}/**", "!$test"]
          list-mode: lax
          allow: [undofs/journal/types]
          deny:
            - { pkg: undofs/internal/cli, desc: imports run one way }
            - { pkg: undofs/internal/agent, desc: imports run one way }
            - { pkg: undofs/internal/web, desc: imports run one way }
            - { pkg: undofs/tools, desc: imports run one way }
            - { pkg: undofs/internal/message, desc: imports run one way }
            - { pkg: undofs/journal, desc: imports run one way }
            - { pkg: github.com/modelcontextprotocol, desc: leaf libraries do not depend on MCP }
        # Each layer of the journal may import those that it lists. The compiler rejects an import of the facade.
        store:
          files: ["**/journal/internal/store/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }
        txn:
          files: ["**/journal/internal/txn/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
            - undofs/journal/internal/txn
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }
        turns:
          files: ["**/journal/internal/turns/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
            - undofs/journal/internal/txn
            - undofs/journal/internal/turns
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }
        reviewed:
          files: ["**/journal/{reviewed,internal/stage}/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
            - undofs/journal/internal/txn
            - undofs/journal/internal/history
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }
        history:
          files: ["**/journal/internal/history/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
            - undofs/journal/internal/txn
            - undofs/journal/internal/turns
            - undofs/journal/internal/history
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }
        snapshot:
          files: ["**/journal/internal/snapshot/**", "!**/snapshot/restore/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
            - undofs/journal/internal/txn
            - undofs/journal/internal/history
            - undofs/journal/internal/snapshot
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }
        capture:
          files: ["**/journal/internal/{capture,snapshot/restore}/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
            - undofs/journal/internal/txn
            - undofs/journal/internal/turns
            - undofs/journal/internal/history
            - undofs/journal/internal/snapshot
            - undofs/journal/internal/capture
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }
        undo:
          files: ["**/journal/internal/undo/**", "!$test"]
          list-mode: lax
          allow:
            - undofs/journal/internal/store
            - undofs/journal/internal/renames
            - undofs/journal/internal/txn
            - undofs/journal/internal/history
            - undofs/journal/internal/snapshot
            - undofs/journal/internal/undo
          deny:
            - { pkg: undofs/journal/internal, desc: imports run one way }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [undofs]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
