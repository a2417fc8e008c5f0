import { randomBytes } from 'node:crypto';
import { parse } from 'yaml';
import { passwordFile } from '../../test/fixtures';
import { EMPTY_FILE, inspectFile, withParameters } from './password-file';
import { generateParameters } from './passwords';

const key = { privateKey: 'line 1\nline 2\n', modulus: Uint8Array.of(0x80), exponent: Uint8Array.of(3) };
const entropy = { randomBytes, generateRsaKey: async () => key, now: new Date(0x01020304 * 1000) };
const read = (text) => parse(text, { version: '1.1' }).parameter_defaults;
const newFile = async (source = entropy) =>
  read(withParameters(EMPTY_FILE, await generateParameters(inspectFile(EMPTY_FILE).lacking, source)));

test('a new file has 61 sorted names, each in its format', async () => {
  const file = await newFile();
  const fernet = expect.stringMatching(/^[\w-]{43}=$/);
  const word = (length) => expect.stringMatching(`^[a-z0-9]{${length}}$`);
  expect(Object.keys(file)).toHaveLength(61);
  expect(Object.keys(file)).toEqual(Object.keys(file).sort());
  expect(new Set(Object.values(file)).size).toBe(61);
  expect(Object.values(file).filter((value) => word(25).asymmetricMatch(value))).toHaveLength(41);
  expect(file).toMatchObject({
    HorizonSecret: word(10),
    PcsdPassword: word(16),
    RabbitCookie: word(20),
    SnmpdReadonlyUserPassword: word(24),
    HeatAuthEncryptionKey: word(32),
    PacemakerRemoteAuthkey: word(4096),
    BarbicanSimpleCryptoKek: fernet,
    KeystoneFernetKeys: {
      '/etc/keystone/fernet-keys/0': { content: fernet },
      '/etc/keystone/fernet-keys/1': { content: fernet },
    },
    MigrationSshKey: {
      private_key: key.privateKey,
      public_key: 'ssh-rsa AAAAB3NzaC1yc2EAAAABAwAAAAIAgA==\n',
    },
    CephClusterFSID: expect.stringMatching(
      /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/,
    ),
  });
  expect(Buffer.from(file.CephClientKey, 'base64').toString('hex')).toMatch(
    /^010004030201000000001000.{32}$/,
  );
});

test('keys take every byte as it comes, and words favour no character', async () => {
  let next = 0;
  const counting = {
    ...entropy,
    randomBytes: (count) => Uint8Array.from({ length: count }, () => next++ % 256),
  };
  const word = (await generateParameters(['PacemakerRemoteAuthkey'], counting)).get('PacemakerRemoteAuthkey');
  const counts = [...new Set(word)].map((character) => word.split(character).length - 1);
  expect([counts.length, Math.max(...counts) - Math.min(...counts)]).toEqual([36, 1]);

  next = 224;
  const fernet = (await generateParameters(['KeystoneFernetKey0'], counting)).get('KeystoneFernetKey0');
  expect([...Buffer.from(fernet, 'base64url')]).toEqual(
    Array.from({ length: 32 }, (_, index) => 224 + index),
  );
  expect(fernet).not.toMatch(/[+/]/);
});

test('a password of digits stays text', async () => {
  expect(
    (await newFile({ ...entropy, randomBytes: (count) => new Uint8Array(count).fill(27) })).HorizonSecret,
  ).toBe('1111111111');
});

test("adding a name keeps every other value as it was written, and the user's own too", () => {
  const lines = [
    '# ours',
    'parameter_defaults:',
    '  Aaa: 007',
    '  Big: 12345678901234567890123',
    "  Quoted: 'no'",
    '  Zzz: 1e3',
    'other: yes',
    '',
  ];
  expect(withParameters(lines.join('\n'), new Map([['NovaPassword', 'new']]))).toBe(
    lines.toSpliced(4, 0, '  NovaPassword: "new"').join('\n'),
  );
});

test('a file in JSON takes a key of several lines', () => {
  const text = withParameters(
    '{"parameter_defaults": {"Zzz": "a"}}',
    new Map([['Key', { private_key: key.privateKey }]]),
  );
  expect(read(text)).toEqual({ Key: { private_key: key.privateKey }, Zzz: 'a' });
});

test.each([
  ['is whole', passwordFile(), { lacking: [] }],
  [
    'was saved on Windows',
    `\ufeff${passwordFile(['AdminToken']).replaceAll('\n', '\r\n')}`,
    { lacking: ['AdminToken'] },
  ],
  ['has a null', passwordFile().replace('old-NovaPassword', ''), { fault: 'has no value for NovaPassword' }],
  [
    'has a null in words',
    passwordFile().replace('old-NovaPassword', 'null'),
    { fault: 'has no value for NovaPassword' },
  ],
  [
    'has a name twice',
    `${passwordFile()}  AdminToken: hunter2\n`,
    { fault: 'is not valid YAML (DUPLICATE_KEY in line 63)' },
  ],
  [
    'has a second document',
    `${passwordFile()}---\na: b\n`,
    { fault: 'is not valid YAML (MULTIPLE_DOCS in line 63)' },
  ],
  [
    'merges names in',
    'a: &a { AdminToken: b }\nparameter_defaults: { <<: *a }',
    { fault: 'has a merge key (<<) in parameter_defaults' },
  ],
  [
    'has 100,000 keys',
    `parameter_defaults:\n${Array.from({ length: 100_000 }, (_, index) => ` k${index}: x\n`).join('')}`,
    { fault: 'is too large: it is longer than 131072 characters' },
  ],
  ['is empty', '', { fault: 'has no map parameter_defaults' }],
  ['has a null section', 'parameter_defaults:\n', { fault: 'has no map parameter_defaults' }],
])('a file that %s', (_what, text, expected) => {
  expect(inspectFile(text)).toEqual(expected);
});
