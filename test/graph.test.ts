import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const APPS = readdirSync('apps').sort();

const nx = (args, env) =>
  JSON.parse(
    execFileSync('node_modules/.bin/nx', ['show', 'projects', '--json', ...args], {
      encoding: 'utf8',
      env: { ...process.env, ...env },
    }),
  );
const affectedBy = (file) => nx(['--affected', `--files=${file}`], { NX_FORCE_REUSE_CACHED_GRAPH: 'true' });

// Works the graph out from the source, once.
beforeAll(() => void nx([]));

test.each([
  ...APPS.map((app) => [`apps/${app}/src/main.ts`, [app]]),
  ['libs/templating/src/index.ts', ['keystone', 'vino-bmh']],
  ['libs/api/keystone/src/api.ts', ['keystone', 'placement']],
  ['libs/runtime/src/index.ts', APPS],
])('a change in %s affects the apps %j', (file, apps) => {
  expect(
    affectedBy(file)
      .filter((project) => APPS.includes(project))
      .sort(),
  ).toEqual(apps);
});

test('a change in the docs affects nothing', () => {
  expect(affectedBy('docs/architecture.md,README.md')).toEqual([]);
});
