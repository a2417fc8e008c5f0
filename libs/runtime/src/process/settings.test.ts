import { helpText, parseSettings, UsageError } from './settings';

const app = {
  name: 'toy',
  summary: 'a toy',
  flags: {
    'host-namespace': {
      value: 'name',
      description: 'Where hosts are',
      default: 'hosts',
      aliases: ['OLD_NAME'],
    },
  },
};

test('the defaults manage all namespaces', () => {
  expect(parseSettings(app, [], {})).toMatchObject({
    listen: { host: '0.0.0.0', port: 8080 },
    namespaces: [],
    leaseNamespace: undefined,
    concurrency: 16,
    shards: 4,
    logLevel: 'info',
  });
});

test("a flag wins over its variable, which wins over the original's", () => {
  const namespaces = (args, env) => parseSettings(app, args, { WATCH_NAMESPACE: 'old', ...env }).namespaces;
  expect(namespaces([], {})).toEqual(['old']);
  expect(namespaces([], { PLINTH_NAMESPACES: 'a, b,a' })).toEqual(['a', 'b']);
  expect(namespaces(['--namespaces', 'c'], { PLINTH_NAMESPACES: 'a' })).toEqual(['c']);
});

test("an app's own flags work like the rest", () => {
  expect(
    [{}, { OLD_NAME: 'x' }, { PLINTH_HOST_NAMESPACE: 'y' }].map((env) =>
      parseSettings(app, [], env).flags.get('host-namespace'),
    ),
  ).toEqual(['hosts', 'x', 'y']);
  expect(helpText(app)).toMatch(/--host-namespace <name> +Where hosts are \(default hosts\); also OLD_NAME/);
});

test.each([
  ['[::1]:9', { host: '::1', port: 9 }],
  [':8081', { host: '0.0.0.0', port: 8081 }],
])('--listen takes %s', (text, listen) => {
  expect(parseSettings(app, ['--listen', text], {}).listen).toEqual(listen);
});

test.each([
  '--listen=8080',
  '--listen=a:99999',
  '--namespaces=a,,b',
  '--namespaces=A',
  '--lease-namespace=a/b',
  '--concurrency=1.5',
  '--shards=33',
  '--log-level=loud',
  '--nonsense',
])('%s is refused by name', (arg) => {
  expect(() => parseSettings(app, [arg], {})).toThrow(UsageError);
  expect(() => parseSettings(app, [arg], {})).toThrow(arg.split('=')[0]);
});

test('an app whose namespaces share their state has one shard, and refuses more', () => {
  const single = { ...app, isUnsharded: true };
  expect(parseSettings(single, [], {}).shards).toBe(1);
  expect(() => parseSettings(single, ['--shards=4'], {})).toThrow(
    '--shards (PLINTH_SHARDS) must be 1, not "4"',
  );
});
