import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Lab, upstreamFolder } from '@plinth/lab';
import fc from 'fast-check';
import { resourceOf } from '../src/kinds';
import { load } from '../src/manifests/load';
import { parseSource } from '../src/manifests/parse';
import { mutated } from './mutations';

jest.setTimeout(300_000);

let lab;
beforeAll(
  async () => void (lab = await Lab.start({ crds: ['deploy/crds', 'deploy/optional-crds'] })),
  600_000,
);
afterAll(() => lab?.stop());

describe('validate and the API server', () => {
  const filesIn = (folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.yaml') && !/crds\/|kustomization/.test(name))
      .map((name) => join(folder, name));
  const files = [...filesIn('deploy/examples'), ...(upstreamFolder() ? filesIn(upstreamFolder()) : [])];
  const samples = files
    .flatMap((file) => parseSource({ file, text: readFileSync(file, 'utf8') }).entries)
    .map(({ value }) => ({ ...value, metadata: { ...value.metadata, namespace: 'default' } }))
    .filter(resourceOf);

  async function verdicts(object) {
    const path = `/apis/${object.apiVersion}/namespaces/default/${resourceOf(object).plural}`;
    const server = await lab.client
      .request({ method: 'POST', path, query: { dryRun: 'All', fieldValidation: 'Strict' }, body: object })
      .then(
        () => '',
        ({ message }) => message,
      );
    return { server, ours: load([{ file: 'sample', text: JSON.stringify(object) }], 'default').problems };
  }

  test(`agree on every sample${upstreamFolder() ? '' : " of ours (set PLINTH_UPSTREAM for the originals')"}, and on 1,500 mutations of them`, async () => {
    for (const sample of samples) expect(await verdicts(sample)).toEqual({ server: '', ours: [] });
    const cases = fc
      .sample(fc.tuple(fc.constantFrom(...samples), fc.noBias(fc.nat()), fc.noBias(fc.nat())), 1500)
      .map((picks) => mutated(...picks));
    const results = [];
    for (const object of cases) results.push(await verdicts(object));
    expect(results.filter(({ server, ours }) => (server === '') !== (ours.length === 0))).toEqual([]);
    const refused = results.filter(({ server }) => server !== '').length;
    expect([refused > 300, refused < 1200]).toEqual([true, true]);
  });

  test('read unquoted words as kubectl does', async () => {
    const words = [
      'on',
      'No',
      'y',
      'OFF',
      'oN',
      '~',
      '52:54:00:06:00:00',
      '1:30',
      '010',
      '08',
      '0x1F',
      '0o17',
      '1_000',
      '1e3',
      '16.2',
      '.5',
      '2026-01-01',
      '1.2.3',
      '+1',
      '0b11',
      '_1',
    ];
    const text = `apiVersion: core.openstack.org/v1beta1\nkind: OpenStackControlPlane\nmetadata: {name: words}\nspec:\n  words: [${words}]\n  keys: {on: 1, 010: 2}\n`;
    writeFileSync(join(lab.folder, 'words.yaml'), text);
    const theirs = JSON.parse(
      await lab.kubectl(['create', '--dry-run=client', '-o', 'json', '-f', join(lab.folder, 'words.yaml')]),
    );
    expect(parseSource({ file: 'words', text }).entries[0].value.spec).toEqual(theirs.spec);
  });
});
