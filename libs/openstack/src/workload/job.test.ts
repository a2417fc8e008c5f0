import { digest } from '@plinth/api-kubernetes';
import { planJob } from './job';

const pod = { containers: [{ name: 'sync', image: 'nova' }] };
const run = { name: 'sync', key: 'dbsync', pod, inputs: { password: 'weak' }, release: 23, config: 'config' };
const unsaltedFor = (release) => digest([{ containers: [{ name: 'sync', image: release }] }, run.inputs]);

function plan(salt, { recorded, job, pods = [] } = {}) {
  const owner = {
    kind: 'Nova',
    metadata: { name: 'nova' },
    spec: {},
    status: { hash: { dbsync: recorded } },
  };
  return planJob({ owner, profile: { name: 'nova' } }, { ...run, salt }, { job, pods, secrets: [] });
}

test('the hash that is shown cannot be worked out without the salt', () => {
  const { hash, writes } = plan('one');
  expect(new Set([hash, plan('two').hash, unsaltedFor(23)]).size).toBe(3);
  expect(writes[0].object.metadata.annotations.hash).toBe(hash);
});

test('a run that was recorded without a salt is not repeated', () => {
  expect(plan('one', { recorded: unsaltedFor(23) })).toEqual({
    outcome: expect.objectContaining({ kind: 'ready' }),
    hash: plan('one').hash,
  });
  expect(plan('one', { recorded: 'another run' }).outcome.kind).toBe('waiting');
});

test.each([23, 0])('a Job with the unsalted hash of release %d stays, and loses its digests', (release) => {
  const annotations = { hash: unsaltedFor(release), 'plinth.internal/config': 'unsalted' };
  const job = { metadata: { name: 'sync', annotations }, spec: { template: { spec: pod } } };
  const { writes, hash } = plan('one', { recorded: unsaltedFor(23), job });
  expect(writes).toMatchObject([{ type: 'update' }]);
  const [{ object }] = writes;
  expect(JSON.stringify(object)).not.toMatch(new RegExp(`${annotations.hash}|unsalted`));
  expect(plan('one', { recorded: hash, job: object }).writes).toMatchObject([{ type: 'update', object }]);
});

describe('a Job that is yet to be made', () => {
  const podOf = (kind, name, phase, deletionTimestamp) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'left', deletionTimestamp, ownerReferences: [{ kind, name, controller: true }] },
    status: { phase },
  });
  const DELETED = '2030-01-01T00:00:00Z';

  test.each([
    ['of its deleted predecessor', podOf('Job', 'sync', 'Running')],
    ['of another Job that is being stopped', podOf('Job', 'expand', 'Running', DELETED)],
  ])('waits for a pod %s', (_, pod) => {
    const { writes, outcome } = plan('one', { pods: [pod] });
    expect(writes).toBeUndefined();
    expect(outcome).toMatchObject({ reason: 'EarlierJobRunning', awaited: { kind: 'Pod', name: 'left' } });
  });

  test.each([
    ['that has ended', podOf('Job', 'sync', 'Failed', DELETED)],
    ['of a Job that is still wanted', podOf('Job', 'rotate', 'Running')],
    ['of the API that is being stopped', podOf('ReplicaSet', 'api', 'Running', DELETED)],
  ])('does not wait for a pod %s', (_, pod) => {
    expect(plan('one', { pods: [pod] }).writes).toMatchObject([{ object: { metadata: { name: 'sync' } } }]);
  });
});
