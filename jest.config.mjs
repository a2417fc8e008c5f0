import { readFileSync } from 'node:fs';
import { prebundled } from './test/jest/prebundle.mjs';

const { paths } = JSON.parse(
  readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8'),
).compilerOptions;
const modules = [
  ...Object.entries(prebundled),
  ...Object.entries(paths).map(([alias, [file]]) => [alias, `<rootDir>/${file}`]),
];

export default {
  roots: ['apps', 'libs', 'test', 'tools'],
  testMatch: ['**/*.test.ts'],
  transform: {
    '\\.m?[jt]s$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }],
  },
  // These packages are ESM only.
  transformIgnorePatterns: [
    '/node_modules/(?!(cookie|p-limit|p-retry|is-network-error|yocto-queue|get-stream|is-stream|@sec-ant)/)',
  ],
  moduleNameMapper: Object.fromEntries(modules.map(([name, file]) => [`^${name}$`, file])),
  globalSetup: '<rootDir>/test/jest/global-setup.mjs',
  globalTeardown: '<rootDir>/test/jest/global-teardown.mjs',
  setupFiles: ['<rootDir>/test/jest/seed-properties.mjs'],
  // Tests on an API server often wait, so three files at a time pay even on two cores. Each needs about 2 GB.
  maxWorkers: 3,
  testTimeout: 240_000,
};
