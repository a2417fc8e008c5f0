import { gatherRelease } from './gather';

const subject = {
  owner: { metadata: { namespace: 'cloud' } },
  profile: { name: 'nova', upgrades: { before: [], after: [] } },
};
const record = { metadata: { name: 'nova-release' }, data: { 'current.version': '23.0.0' } };

/** The API server has the record. The cache has only `cached`, by kind and name. */
async function gatherWith(cached) {
  const asked = [];
  const get = async ({ kind }, { name }, { fresh } = {}) =>
    fresh ? (asked.push(name), record) : cached[`${kind} ${name}`];
  const found = await gatherRelease(subject, 'nova', { get }, Promise.resolve(cached['Job nova-db-sync']));
  return { ...found, asked };
}

test('a record that the cache lacks is found before a first migration could begin', async () => {
  expect(await gatherWith({})).toEqual({ record, jobs: [], asked: ['nova-release'] });
});

test.each([
  ['the record', { 'ConfigMap nova-release': record }],
  ['a migration', { 'Job nova-db-sync': {} }],
])('the API server is not asked once the cache has %s', async (_what, cached) => {
  expect(await gatherWith(cached)).toMatchObject({ jobs: [], asked: [] });
});
