import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.ts', '**/test/**/*.ts'];

const boundaries = (testTags) => [
  'error',
  {
    // The lab is built on the runtime, whose own tests run in the lab. The tags keep its source from importing it.
    ignoredCircularDependencies: [['runtime', 'lab']],
    depConstraints: [
      { sourceTag: 'type:pure', onlyDependOnLibsWithTags: ['type:pure'] },
      { sourceTag: 'type:runtime', onlyDependOnLibsWithTags: ['type:pure', 'type:runtime', ...testTags] },
      { sourceTag: 'type:app', onlyDependOnLibsWithTags: ['type:pure', 'type:runtime', ...testTags] },
      { sourceTag: 'type:lab', onlyDependOnLibsWithTags: ['type:pure', 'type:runtime', 'type:lab'] },
      { sourceTag: 'type:tool', onlyDependOnLibsWithTags: ['*'] },
    ],
  },
];

const plainLiterals = [
  {
    selector: 'ObjectExpression > SpreadElement > ObjectExpression, SpreadElement > ArrayExpression',
    message: 'Write the members in place.',
  },
];

export default defineConfig(
  { ignores: ['dist', 'coverage', '.nx'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': boundaries([]),
      eqeqeq: 'error',
      'no-restricted-syntax': ['error', ...plainLiterals],
    },
  },
  {
    files: ['**/*.ts'],
    ignores: tests,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
    },
  },
  {
    // Decisions are pure: time, randomness and I/O reach them as arguments.
    files: ['libs/{api,conditions,ipam,mac,openstack,templating,yaml}/**/*.ts', 'apps/*/src/**/*.ts'],
    ignores: [...tests, 'apps/*/src/main.ts', 'apps/{image-server,vino-agent}/src/io/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              group: ['node:*', 'undici'],
              allowImportNames: [
                'createHash',
                'hash',
                'isDeepStrictEqual',
                'scryptSync',
                'X509Certificate',
                'stripVTControlCharacters',
              ],
            },
            { regex: '^yaml$', importNamePattern: '^parse', message: 'Use @plinth/yaml, which has limits.' },
          ],
        },
      ],
      'no-restricted-globals': [
        'error',
        'process',
        'fetch',
        'setTimeout',
        'setInterval',
        'performance',
        'crypto',
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random' },
        { object: 'Date', property: 'now' },
      ],
      'no-restricted-syntax': [
        'error',
        ...plainLiterals,
        {
          selector: 'NewExpression[callee.name="Date"][arguments.length=0]',
          message: 'Take the time as an input.',
        },
      ],
    },
  },
  {
    files: tests,
    extends: [typescript.configs.recommended],
    languageOptions: { globals: globals.jest },
    rules: { '@nx/enforce-module-boundaries': boundaries(['type:lab']), 'no-undef': 'error' },
  },
);
