version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule: { interval: weekly }
    groups:
      nx: { patterns: [nx, '@nx/*'] }
      development: { dependency-type: development, update-types: [minor, patch] }
    ignore:
      # Their next major versions need Node 22, or are beyond what nx and typescript-eslint accept.
      - { dependency-name: '@kubernetes/client-node', update-types: ['version-update:semver-major'] }
      - { dependency-name: fast-check, update-types: ['version-update:semver-major'] }
      - { dependency-name: typescript, update-types: ['version-update:semver-major'] }
      - { dependency-name: '@types/node', update-types: ['version-update:semver-major'] }
  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: weekly }
