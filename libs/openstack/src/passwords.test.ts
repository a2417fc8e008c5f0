import { connectionFiles, connectionUrl } from './database/connection';
import { readValue } from './passwords';

const read = (bytes, carrier) =>
  readValue('s', { data: { key: Buffer.from(bytes).toString('base64') } }, 'key', carrier);

test.each([
  ['hunter2\n', 'database', 'U+000A (a line break)'],
  ['hunter2é', 'database', 'U+00E9'],
  ['hunter2\0', 'environment', 'U+0000'],
  [[0x68, 0xe9], 'environment', 'is not UTF-8'],
  ['', 'environment', 'has no value for the key key'],
])('%j is refused for the %s, without being quoted', (bytes, carrier, cause) => {
  const { problem } = read(bytes, carrier);
  const message = JSON.stringify(problem);
  expect([problem.kind, message.includes(cause), message.includes('hunter2')]).toEqual([
    'stalled',
    true,
    false,
  ]);
});

test('a database password with @ and % goes into my.cnf, and never into the URL', () => {
  const connection = {
    host: 'fd00::1',
    port: 3306,
    schema: 'keystone',
    user: 'a@b',
    password: read('-a$b@c%/#x"', 'database').value,
    trust: { certificate: 'PEM' },
  };
  expect(connectionUrl(connection)).toBe(
    'mysql+pymysql://[fd00::1]:3306/keystone?read_default_file=/etc/my.cnf',
  );
  expect(connectionFiles({ profile: { name: 'keystone' } }, connection)).toEqual({
    'my.cnf': '[client]\nuser="a@b"\npassword="-a$b@c%/#x""\nssl=1\nssl-ca=/etc/keystone/database-ca.crt\n',
    'database-ca.crt': 'PEM',
  });
});
