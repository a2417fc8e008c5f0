import { defaulted, withDefaults } from './defaults';
import { integer, list, optionals, text } from './fields';

const spec = optionals('', {
  replicas: defaulted(1, integer('')),
  keys: defaulted({}, optionals('', { admin: defaulted('AdminPassword', text('')) })),
  database: optionals('', { port: defaulted(3306, integer('')) }),
  networks: list('', optionals('', { mtu: defaulted(1500, integer('')) })),
});

test('defaults are filled in as the API server would, at any depth, and only below what is present', () => {
  expect(withDefaults(spec, { networks: [{}, { mtu: 9000 }] })).toEqual({
    replicas: 1,
    keys: { admin: 'AdminPassword' },
    networks: [{ mtu: 1500 }, { mtu: 9000 }],
  });
});

test('a value that is set stays, even if it is zero, and so does the object that was read', () => {
  const read = { replicas: 0, database: {} };
  expect(withDefaults(spec, read)).toMatchObject({ replicas: 0, database: { port: 3306 } });
  expect(read).toEqual({ replicas: 0, database: {} });
});

test('an empty string counts as absent only in a field that has a default', () => {
  expect(withDefaults(spec, { keys: { admin: '', other: '' } }).keys).toEqual({
    admin: 'AdminPassword',
    other: '',
  });
});
