version: "2"

linters:
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: example_test\.go, text: exitAfterDefer } # an example ends at its first error
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: error-strings
        - name: indent-error-flow
    depguard:
      rules:
        library:
          files: ["**/engine/**", "**/agents/**", "!$test"]
          deny:
            - { pkg: github.com/loc-host/loc-host/cmd, desc: the library knows nothing of the command }
            - { pkg: github.com/loc-host/loc-host/host, desc: the engine and the agents know nothing of workspaces }
            - { pkg: github.com/riverqueue, desc: the queue is the host's }
            - { pkg: github.com/spf13, desc: the library has no command line }
            - { pkg: modernc.org/sqlite, desc: the embedder chooses SQL drivers }
            - { pkg: github.com/jackc/pgx, desc: the embedder chooses SQL drivers }
            - { pkg: github.com/go-sql-driver, desc: the embedder chooses SQL drivers }
        host:
          files: ["**/host/**", "!$test"]
          deny:
            - { pkg: github.com/loc-host/loc-host/cmd, desc: the library knows nothing of the command }
            - { pkg: github.com/spf13, desc: the library has no command line }
        engine:
          files: ["**/engine/**", "!$test"]
          deny:
            - { pkg: github.com/loc-host/loc-host/agents, desc: the engine knows agents only by their contract }
        agents:
          files: ["**/agents/**", "**/engine/agent/**", "!**/storetest/**", "!**/agents/process/**", "!**/agents/mock/**", "!$test"]
          deny:
            - { pkg: github.com/loc-host/loc-host/engine$, desc: an agent that runs no tasks needs only engine/agent }
        goja:
          files: [$all, "!**/engine/internal/vm/**"]
          deny:
            - { pkg: github.com/dop251, desc: only engine/internal/vm imports goja }
        esbuild:
          files: [$all, "!**/engine/internal/bundle/**"]
          deny:
            - { pkg: github.com/evanw/esbuild, desc: only engine/internal/bundle imports esbuild }

formatters:
  enable: [gofmt]
