import { readFileSync } from 'node:fs';
import { prebundled } from './tools/build/prebundle.mjs';

const { paths } = JSON.parse(
  readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8'),
).compilerOptions;
const aliases = Object.entries(paths).map(([alias, [file]]) => [`^${alias}$`, `<rootDir>/${file}`]);

export default {
  roots: ['apps', 'libs', 'test', 'tools'],
  testMatch: ['**/*.test.ts'],
  transform: {
    '\\.m?[jt]s$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }],
  },
  // These packages are ESM only.
  transformIgnorePatterns: ['/node_modules/(?!(cookie|p-limit|yocto-queue|get-stream|is-stream|@sec-ant)/)'],
  moduleNameMapper: { ...prebundled, ...Object.fromEntries(aliases) },
  globalSetup: '<rootDir>/tools/build/prebundle.mjs',
  setupFiles: ['<rootDir>/tools/build/seed-properties.mjs'],
  // Tests on an API server mostly wait, so two at a time pays even on two cores.
  maxWorkers: 2,
  testTimeout: 90_000,
};
