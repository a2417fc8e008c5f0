import { planJob } from './job';

const pod = { containers: [{ name: 'sync', image: 'nova' }] };
const run = { name: 'sync', key: 'dbsync', pod, inputs: { password: 'weak' }, release: 23, config: 'config' };

function plan(salt, { recorded, job, pods = [], pod = run.pod } = {}) {
  const owner = {
    kind: 'Nova',
    metadata: { name: 'nova' },
    spec: {},
    status: { hash: { dbsync: recorded } },
  };
  return planJob(
    { owner, profile: { name: 'nova' } },
    { ...run, pod, salt },
    { job, pods, secrets: [], refusals: [] },
  );
}

test('the hash that is shown cannot be worked out without the salt', () => {
  const { hash, writes } = plan('one');
  expect(new Set([hash, plan('two').hash, plan(undefined).hash]).size).toBe(3);
  expect(writes[0].object.metadata.annotations.hash).toBe(hash);
});

test('a run that has succeeded is repeated for another command, and not for other files, nodes or guards', () => {
  const recorded = plan('one').hash;
  const [container] = pod.containers;
  const outcomeWith = (changes, more) =>
    plan('one', { recorded, pod: { ...more, containers: [{ ...container, ...changes }] } }).outcome.kind;
  expect([
    outcomeWith(
      { env: [{ name: 'PLINTH_RELEASE', value: '23' }] },
      { volumes: [{ name: 'a' }], tolerations: [{}] },
    ),
    outcomeWith({ command: ['other'] }),
  ]).toEqual(['ready', 'waiting']);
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
