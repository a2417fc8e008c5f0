import { execFileSync } from 'node:child_process';
import { parse, stringify } from 'yaml';
import { api, valuesOf } from '../../test/fixtures';
import { planClouds } from './clouds';
import { subjectOf } from './profile';

test.each([
  '-a$b@c%/#x',
  '$(HOME)',
  `"it's" \\ \`both\``,
  'on',
  '0123',
  'two\nlines\u0085\u2028',
  'pässwörd😀',
])('the password %j survives secure.yaml and cloudrc', (password) => {
  const { writes } = planClouds(
    { api: api(), subject: subjectOf(api()), config: {} },
    'http://keystone',
    password,
  );
  const files = valuesOf(writes[0].object);
  expect(parse(files['secure.yaml'], { version: '1.1' }).clouds.default.auth.password).toBe(password);
  expect(execFileSync('sh', ['-c', `${files.cloudrc}printf %s "$OS_PASSWORD"`], { encoding: 'utf8' })).toBe(
    password,
  );
});

test('clouds.yaml has every value in quotes', () => {
  const { writes } = planClouds(
    { api: api(), subject: subjectOf(api()), config: {} },
    'http://keystone',
    'secret',
  );
  const text = writes[1].object.data['clouds.yaml'];
  expect(parse(text).clouds.default.auth.auth_url).toBe('http://keystone');
  expect(text).toBe(stringify(parse(text), { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }));
});
