import { execFileSync } from 'node:child_process';
import { KeystoneApi } from '@plinth/api-keystone';
import { secretValue } from '@plinth/api-kubernetes';
import { stored } from '@plinth/openstack/testing';
import { parse, stringify } from 'yaml';
import { planClouds } from './clouds';
import { subjectOf } from './profile';

const api = KeystoneApi.withDefaults(stored(KeystoneApi, 'keystone', { spec: {} }));
const inputs = { api, subject: subjectOf(api) };

test.each([
  '-a$b@c%/#x',
  '$(HOME)',
  `"it's" \\ \`both\``,
  'on',
  '0123',
  'two\nlines\u0085\u2028',
  'pässwörd😀',
])('the password %j survives secure.yaml and cloudrc', (password) => {
  const { writes } = planClouds(inputs, 'http://keystone', password);
  const file = (name) => secretValue(writes[0].object, name);
  expect(parse(file('secure.yaml'), { version: '1.1' }).clouds).toEqual({
    default: { auth: { password } },
    system: { auth: { password } },
  });
  expect(execFileSync('sh', ['-c', `${file('cloudrc')}printf %s "$OS_PASSWORD"`], { encoding: 'utf8' })).toBe(
    password,
  );
});

test('clouds.yaml has every value in quotes', () => {
  const { writes } = planClouds(inputs, 'http://keystone', 'secret');
  const text = writes[1].object.data['clouds.yaml'];
  expect(parse(text).clouds.default.auth.auth_url).toBe('http://keystone');
  expect(text).toBe(stringify(parse(text), { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }));
});
