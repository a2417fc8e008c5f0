import { controllerReference } from '@plinth/api-kubernetes';
import { planRelease } from './plan';
import { planSchemaSync } from './schema';

const upgrades = { before: [{ name: 'expand', condition: 'DBExpandReady', args: [] }], after: [] };
const setting = { podFor: (name, image) => ({ containers: [{ name, image }] }), config: '', secrets: [] };
const COMPLETE = { conditions: [{ type: 'Complete', status: 'True' }] };
const recordOf = (data) => ({ metadata: { name: 'nova-release', resourceVersion: '7' }, data });
const serving = (image) => ({ spec: { template: { spec: { containers: [{ image }] } } } });

/** What a pass would write before a step has to wait, and the hash that it would record. */
function pass({ image = 'nova:new', record, jobs = [], pods = [], status, connection = {}, ...more } = {}) {
  const metadata = { namespace: 'cloud', name: 'api', uid: 'owner' };
  const owner = { apiVersion: 'example.org/v1', kind: 'Service', metadata, spec: {}, status };
  const inputs = {
    subject: { owner, profile: { name: 'nova', upgrades } },
    names: { deployment: 'nova', dbSync: 'nova-db-sync' },
    releases: { record, jobs },
    database: {},
    ...{ image, pods, apiPods: [], now: new Date(0), ...more },
  };
  const release = planRelease(inputs, setting);
  const pod = setting.podFor('sync', release.image);
  const { sequence, job } = planSchemaSync(inputs, setting, release, { pod, connection });
  const waits = sequence.find(({ outcome }) => outcome.kind !== 'ready');
  const writes = sequence
    .slice(0, waits ? sequence.indexOf(waits) + 1 : undefined)
    .flatMap((step) => step.writes ?? [])
    .filter(({ type, kind }) => !(type === 'update' && kind.kind === 'Job'));
  const shown = writes.map(({ type, object, live }) => [
    type,
    object?.data ?? (object ?? live).metadata.name,
  ]);
  return { writes, shown, waitsAt: waits?.id, hash: job.hash };
}

/** The Job that a pass makes, once it has succeeded. */
function finished(name, inputs) {
  const { object } = pass(inputs).writes.find(
    (write) => write.kind.kind === 'Job' && write.object.metadata.name === name,
  );
  return { ...object, metadata: { ...object.metadata, uid: name }, status: COMPLETE };
}

/** The inputs once the Job that looks up a release has answered. */
function answered(inputs = {}) {
  const job = finished('nova-release', inputs);
  const pod = {
    metadata: { name: 'pod', ownerReferences: [controllerReference(job)] },
    status: { containerStatuses: [{ state: { terminated: { exitCode: 0, message: '23.0.0' } } }] },
  };
  return { ...inputs, jobs: [job], pods: [pod] };
}

describe.each([
  ['no record', undefined, 'create'],
  ['an empty record', recordOf({}), 'update'],
])('a first install with %s', (_record, record, saving) => {
  const dbSync = finished('nova-db-sync');
  const installed = { 'current.image': 'nova:new', 'current.version': '23.0.0' };

  test('makes the schema during the look-up', () => {
    expect(pass({ record }).shown).toEqual([
      ['create', 'nova-release'],
      ['create', 'nova-db-sync'],
    ]);
  });

  test('does not count the schema as made until its release is known', () => {
    const jobs = [{ ...finished('nova-release'), status: {} }];
    expect(pass({ record, jobs, dbSync })).toMatchObject({ shown: [], waitsAt: 'DBSyncReady' });
  });

  test('stores the release, and leaves a migration alone that is still under way', () => {
    expect(pass({ ...answered(), record, dbSync: { ...dbSync, status: {} } })).toMatchObject({
      shown: [[saving, { 'examined.image': 'nova:new', 'examined.version': '23.0.0' }]],
      waitsAt: 'DBSyncReady',
    });
  });

  test('ends with one write when both Jobs have succeeded', () => {
    expect(pass({ ...answered(), record, dbSync })).toMatchObject({
      shown: [[saving, installed]],
      waitsAt: undefined,
    });
  });

  test.each([
    ['image', { image: 'nova:other' }],
    ['database', { connection: { host: 'other' } }],
  ])('does not count a migration that had another %s', (_what, change) => {
    expect(pass({ ...answered(change), record, dbSync }).shown.at(-1)).toEqual(['delete', 'nova-db-sync']);
  });

  test('is not run again for another image of its release, but is when its hash has been withdrawn', () => {
    const { hash } = pass({ ...answered(), record, dbSync });
    const deletions = (image, dbsync) =>
      pass({
        image,
        dbSync,
        record: recordOf({ ...installed, 'current.image': image }),
        status: { hash: { dbsync } },
      }).shown.filter(([type]) => type === 'delete').length;
    expect([deletions('nova:patched', hash), deletions('nova:new', '')]).toEqual([0, 1]);
  });
});

test.each([
  ['a Deployment', { deployment: serving('nova:new') }],
  ['a pod', { apiPods: [serving('nova:new').spec.template] }],
  ['a migration in the status', { status: { hash: { dbsync: 'earlier' } } }],
  ['a record', { record: recordOf({ 'examined.image': 'nova:old', 'examined.version': '22.0.0' }) }],
])('no migration begins before the release is known where there is %s', (_sign, inputs) => {
  expect(pass(inputs)).toMatchObject({ shown: [['create', 'nova-release']], waitsAt: 'ReleaseReady/record' });
});

test('the release of an image that has served is only stored', () => {
  expect(pass(answered({ deployment: serving('nova:old') }))).toMatchObject({
    shown: [['create', { 'current.image': 'nova:old', 'current.version': '23.0.0' }]],
    waitsAt: 'ReleaseReady/record',
  });
});
