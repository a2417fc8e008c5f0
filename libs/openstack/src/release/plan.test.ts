import { controllerReference } from '@plinth/api-kubernetes';
import { planRelease } from './plan';

const owner = {
  apiVersion: 'example.org/v1',
  kind: 'Service',
  metadata: { namespace: 'cloud', name: 'api', uid: 'owner' },
  spec: {},
};
const upgrades = { before: [{ name: 'expand', condition: 'DBExpandReady', args: [] }], after: [] };
const setting = { podFor: (name, image) => ({ containers: [{ name, image }] }), config: '', secrets: [] };

const planWith = ({ record, jobs = [], pods = [], deployment } = {}) =>
  planRelease(
    {
      subject: { owner, profile: { name: 'nova', upgrades } },
      names: { deployment: 'nova' },
      image: 'nova:new',
      releases: { record, jobs },
      ...{ pods, apiPods: [], deployment, now: new Date(0) },
    },
    setting,
  );

/** The inputs once the Job that looks up a release has answered. */
function answered(inputs = {}) {
  const { object } = planWith(inputs).gate.writes[0];
  const status = { conditions: [{ type: 'Complete', status: 'True' }] };
  const job = { ...object, metadata: { ...object.metadata, uid: 'job' }, status };
  const pod = {
    metadata: { name: 'pod', ownerReferences: [controllerReference(job)] },
    status: { containerStatuses: [{ state: { terminated: { exitCode: 0, message: '23.0.0' } } }] },
  };
  return { ...inputs, jobs: [job], pods: [pod] };
}

const stored = ({ writes = [] }) => writes.map(({ type, object }) => [type, object.data]);

test('a first install stores the release, and goes on in the same pass', () => {
  const { gate, release, schema } = planWith(answered());
  expect(stored(gate)).toEqual([['create', { 'examined.image': 'nova:new', 'examined.version': '23.0.0' }]]);
  expect([gate.outcome.kind, release, schema]).toEqual(['ready', 23, 'current']);
});

test('nothing follows the schema until the release is stored as the current one', () => {
  const first = planWith(answered());
  expect([stored(first.installed), first.installed.outcome.kind]).toEqual([[], 'waiting']);
  const { installed } = planWith({ ...answered(), record: first.gate.writes[0].object });
  expect(stored(installed)).toEqual([
    ['update', { 'current.image': 'nova:new', 'current.version': '23.0.0' }],
  ]);
  expect(installed.outcome.kind).toBe('ready');
});

test('the release of an image that has served is only stored', () => {
  const deployment = { spec: { template: { spec: { containers: [{ image: 'nova:old' }] } } } };
  const { gate, schema } = planWith(answered({ deployment }));
  expect(stored(gate)).toEqual([['create', { 'current.image': 'nova:old', 'current.version': '23.0.0' }]]);
  expect([gate.outcome.kind, schema]).toEqual(['waiting', 'in doubt']);
});
