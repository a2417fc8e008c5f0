import { controllerReference } from '@plinth/api-kubernetes';
import { isRedundant } from '@plinth/runtime';
import { planRelease } from './plan';
import { planSchemaSync } from './schema';

const upgrades = { before: [{ name: 'expand', condition: 'DBExpandReady', args: [] }], after: [] };
const setting = {
  podFor: (name, image) => ({ containers: [{ name, image }] }),
  config: '',
  secrets: [],
  refusals: [],
};
const COMPLETE = { conditions: [{ type: 'Complete', status: 'True' }] };
const recordOf = (data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'nova-release', resourceVersion: '7' },
  data,
});
const serving = (image) => ({ spec: { template: { spec: { containers: [{ image }] } } } });

/** What a pass would write before a step has to wait, and the hash that it would record. */
function pass({ image = 'nova:new', record, jobs = [], pods = [], status, connection = {}, ...more } = {}) {
  const metadata = { namespace: 'cloud', name: 'api', uid: 'owner' };
  const owner = { apiVersion: 'example.org/v1', kind: 'Service', metadata, spec: { replicas: 1 }, status };
  const inputs = {
    subject: { owner, profile: { name: 'nova', upgrades } },
    names: { deployment: 'nova', dbSync: 'nova-db-sync' },
    release: { record, jobs },
    database: {},
    image,
    pods,
    apiPods: [],
    now: new Date(0),
    ...more,
  };
  const release = planRelease(inputs, setting);
  const pod = setting.podFor('sync', release.image);
  const { sequence, job } = planSchemaSync(inputs, setting, release, { pod, connection });
  const waits = sequence.find(({ outcome }) => outcome.kind !== 'ready');
  const writes = sequence
    .slice(0, waits ? sequence.indexOf(waits) + 1 : undefined)
    .flatMap((step) => step.writes ?? [])
    .filter((write) => !isRedundant(write) && !(write.type === 'update' && write.kind.kind === 'Job'));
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
    status: {
      containerStatuses: [{ state: { terminated: { exitCode: 0, message: '23.0.0\nmigrations: a b\n' } } }],
    },
  };
  return { ...inputs, jobs: [job], pods: [pod] };
}

describe('a first install', () => {
  const examined = {
    'examined.image': 'nova:new',
    'examined.version': '23.0.0',
    'examined.migrations': 'a b',
  };
  const installed = { 'current.image': 'nova:new', 'current.version': '23.0.0', 'current.migrations': 'a b' };
  const record = recordOf(examined);
  const dbSync = finished('nova-db-sync', { record });

  test.each([
    ['looks the release up', () => ({}), [['create', 'nova-release']], 'ReleaseReady/record'],
    ['records it', answered, [['create', examined]], 'ReleaseReady/record'],
    ['migrates only then', () => ({ record }), [['create', 'nova-db-sync']], 'DBSyncReady'],
    ['and records the schema', () => ({ record, dbSync }), [['update', installed]], undefined],
  ])('%s', (_step, inputs, shown, waitsAt) => {
    expect(pass(inputs())).toMatchObject({ shown, waitsAt });
  });

  test.each([
    ['release', { record: recordOf({ ...examined, 'examined.version': '24.0.0' }) }],
    ['database', { record, connection: { host: 'other' } }],
  ])('does not count a migration that had another %s', (_what, change) => {
    expect(pass({ dbSync, ...change }).shown).toEqual([['delete', 'nova-db-sync']]);
  });

  test('is not run again for another image of its release, nor for a recorded Job with another hash', () => {
    const { hash } = pass({ record, dbSync });
    const job = { ...dbSync, metadata: { ...dbSync.metadata, annotations: { hash: 'other' } } };
    const patched = recordOf({ ...installed, 'current.image': 'nova:patched' });
    const inputs = { image: 'nova:patched', dbSync: job, record: patched };
    expect(pass({ ...inputs, status: { hash: { dbsync: hash } } })).toMatchObject({
      shown: [],
      waitsAt: undefined,
    });
    expect(pass({ ...inputs, status: { hash: { dbsync: '' } } }).shown).toEqual([['delete', 'nova-db-sync']]);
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
    shown: [
      ['create', { 'current.image': 'nova:old', 'current.version': '23.0.0', 'current.migrations': 'a b' }],
    ],
    waitsAt: 'ReleaseReady/record',
  });
});
