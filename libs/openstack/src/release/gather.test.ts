import { gatherRelease } from './gather';

test('a record that the cache lacks is found on the API server', async () => {
  const subject = {
    owner: { metadata: { namespace: 'cloud' } },
    profile: { name: 'nova', upgrades: { before: [], after: [] } },
  };
  const record = { metadata: { name: 'nova-release' }, data: { 'current.version': '23.0.0' } };
  const get = async (_kind, _ref, { fresh } = {}) => (fresh ? record : undefined);
  expect(await gatherRelease(subject, 'nova', { get })).toEqual({ record, jobs: [] });
});
