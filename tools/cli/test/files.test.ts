import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { load } from '../src/manifests/load';
import { readSources } from '../src/manifests/sources';
import { crossCheck } from '../src/dry-run/cross-check';

const example = (name) => readFileSync(`deploy/examples/${name}.yaml`, 'utf8');
const CLEAN = example('netconfig/networks');
const OBJECT = parse(CLEAN);

let folder;
beforeAll(() => void (folder = mkdtempSync(join(tmpdir(), 'plinth-files-'))));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(content) {
  writeFileSync(join(folder, 'cloud.yaml'), content);
  return load(await readSources([folder]), 'default');
}

const specsIn = ({ manifests }) =>
  manifests
    .map(({ object }) => object)
    .filter(({ kind }) => kind === OBJECT.kind)
    .map(({ spec }) => spec);

const ASKED = {
  ...OBJECT,
  metadata: {
    ...OBJECT.metadata,
    uid: 'a',
    resourceVersion: '7',
    creationTimestamp: '2026-01-01T00:00:00Z',
    managedFields: [],
  },
  status: { hosts: {} },
};

test.each([
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['a BOM', `\ufeff${CLEAN}`],
  ["PowerShell's UTF-16", Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
  ['JSON with tabs', JSON.stringify(OBJECT, null, '\t')],
  ['empty documents and comments', `---\n# nothing\n---\n${CLEAN}\n---\n---\n`],
  [
    'anchors',
    CLEAN.replace('attachConfiguration: trunk', 'attachConfiguration: &t trunk').replaceAll(
      'attachConfiguration: trunk',
      'attachConfiguration: *t',
    ),
  ],
  [
    'a merge key',
    CLEAN.replace('  domainName: cloud.example.org', '  <<: { domainName: cloud.example.org }'),
  ],
  ["kubectl get's List", stringify({ apiVersion: 'v1', kind: 'List', items: [ASKED] })],
  [
    'other kinds',
    `apiVersion: example.org/v1\nkind: Other\nmetadata: {name: a}\nx: 1\n---\n${CLEAN}---\n${example('00-namespace')}`,
  ],
])('a file with %s gives what a clean one does', async (_name, content) => {
  const expected = await read(CLEAN);
  const found = await read(content);
  expect([found.problems, specsIn(found)]).toEqual([[], specsIn(expected)]);
  expect(specsIn(found)[0].networks[1].subnets[0].vlan).toBe(20);
});

const BOMB = [
  'a0: &a0 [x, x, x, x, x, x, x, x, x]',
  ...Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`),
].join('\n');

test.each([
  ['a tab', CLEAN.replace('  name: cloud', '\tname: cloud'), 5, 'indented with a tab'],
  [
    'a key twice',
    CLEAN.replace('  domainName', '  domainName: a\n  domainName'),
    9,
    'the key domainName is here twice',
  ],
  ['a no-break space', CLEAN.replace('apiVersion: ', 'apiVersion:\u00a0'), 2, 'no-break space'],
  ['an alias bomb', BOMB, 1, 'its aliases expand'],
  ['an alias of itself', 'a: &a [*a]', 1, 'its aliases expand'],
  ['endless nesting', '['.repeat(20_000), 1, 'nested more than 100 deep'],
  ['9 MiB', `# ${'x'.repeat(9 * 2 ** 20)}`, 1, 'larger than 8 MiB'],
  ['Latin-1', Buffer.from('# café\n', 'latin1'), 1, 'neither UTF-8 nor UTF-16'],
  [
    'an unquoted no',
    CLEAN.replace('domainName: cloud.example.org', 'domainName: no'),
    8,
    'YAML reads it as true or false; put it in quotes',
  ],
  [
    'a misspelt kind',
    CLEAN.replace('OpenStackNetConfig', 'OpenstackNetConfig'),
    3,
    'did you mean OpenStackNetConfig?',
  ],
  [
    'a kind in full-width letters',
    CLEAN.replace('OpenStackNetConfig', 'ＯｐｅｎＳｔａｃｋNetConfig'),
    3,
    'did you mean OpenStackNetConfig?',
  ],
  [
    'an object twice',
    `${CLEAN}---\n${CLEAN}`,
    CLEAN.split('\n').length + 5,
    'line 2, which this would replace',
  ],
])('a file with %s is refused at its line', async (_name, content, line, cause) => {
  expect((await read(content)).problems).toMatchObject([{ line, message: expect.stringContaining(cause) }]);
});

test('every problem of a file is reported, each with its field', async () => {
  const { problems } = await read(
    CLEAN.replace('vlan: 20', 'vlna: 20')
      .replace('192.0.2.199', '192.0.3.199')
      .replace('nameLower: storage', 'nameLower: [a]'),
  );
  expect(problems.map(({ line, field }) => [line, field])).toEqual([
    [32, 'spec.networks[0].subnets[0].ipv4.allocationEnd'],
    [38, 'spec.networks[1].subnets[0].vlna'],
    [44, 'spec.networks[2].nameLower'],
  ]);
});

describe('across objects', () => {
  async function problemsOf(files) {
    const { manifests, problems } = load(
      Object.entries(files).map(([file, text]) => ({ file, text })),
      'default',
    );
    return [...problems, ...(await crossCheck(manifests, new Map()))];
  }
  const lineWith = (text, part) => text.split('\n').findIndex((line) => line.includes(part)) + 1;
  const [plane, vino, template] = [
    'controlplane/control-plane',
    'vino-bmh/vino',
    'vino-bmh/network-data',
  ].map(example);

  test('overlapping subnets', async () => {
    const networks = CLEAN.replaceAll('198.51.100.', '192.0.2.');
    expect(await problemsOf({ networks })).toMatchObject([
      {
        file: 'networks',
        field: expect.stringMatching(/^spec\.networks\[\d\]\.subnets\[0\]/),
        message: expect.stringContaining('overlap'),
      },
    ]);
  });

  test('clashing pins', async () => {
    const networks = `${CLEAN}    other-0:\n      ipReservations:\n        ctlplane: 192.0.2.10\n`;
    expect(await problemsOf({ networks })).toMatchObject([
      {
        file: 'networks',
        field: expect.stringMatching(/^spec\.reservations/),
        message: expect.stringMatching(/controller-0.*other-0|other-0.*controller-0/),
      },
    ]);
  });

  test("a pool that is too small for a control plane's roles, though its Secret is not among the files", async () => {
    const found = await problemsOf({
      networks: CLEAN,
      plane: plane
        .replace('roleCount: 3', 'roleCount: 120')
        .replace('spec:', 'spec:\n  passwordSecret: elsewhere'),
    });
    expect(found).toContainEqual(
      expect.objectContaining({ file: 'networks', message: expect.stringContaining('no address left') }),
    );
  });

  test.each([
    ['cannot be parsed', '{{ env "HOME" }}'],
    ['cannot be rendered', '{{ .Nope }}'],
  ])('a template that %s, at its line in the file', async (cause, action) => {
    const broken = `${template}    ${action}\n`;
    expect(await problemsOf({ vino, broken })).toMatchObject([
      {
        file: 'broken',
        line: lineWith(broken, action),
        field: 'stringData.template',
        message: expect.stringContaining(cause),
      },
    ]);
  });

  test('what is only absent from the files is no fault', async () => {
    expect(
      await problemsOf({
        plane,
        vino,
        catalog: example('keystone/catalog'),
        placement: example('placement/control-plane'),
      }),
    ).toEqual([]);
  });
});
