import { STARTED_ANNOTATION } from '@plinth/api-vino';
import { PASSWORD, port, set, workers } from '../../test/fixtures';
import {
  built,
  edited,
  given,
  ledgerOf,
  messagesOf,
  node,
  pod,
  problemsOf,
  recorded,
  started,
  without,
  writesOf,
} from '../../test/plans';
import { plan } from '../plan';

const restarted = (inputs, ...counts) => {
  const containerStatuses = counts.map((restartCount, index) => ({ name: `c${index}`, restartCount }));
  return {
    ...inputs,
    pods: inputs.pods.map((each) => ({ ...each, status: { ...each.status, containerStatuses } })),
  };
};
const running = () => started(restarted(built(given()), 0, 0));
const NEW_PASSWORD = { bmcCredentials: { username: 'admin', password: 'new' } };

describe.each([
  ['a larger count', { nodes: [set({ count: 2 })] }, 'the VM worker-1'],
  ['another interface', { nodes: [set({ networkInterfaces: [port(), port('eth1')] })] }, 'the VM worker-0'],
  ['a new password', NEW_PASSWORD, 'the new BMC credentials'],
  ['a new user', { bmcCredentials: { username: 'other', password: PASSWORD } }, 'the new BMC credentials'],
])('after %s', (_, spec, lack) => {
  const stale = [expect.stringMatching(`node a has not taken up ${lack},.*delete Pod vino-system/pod-a`)];
  const changed = (before = running()) => started(built(edited(before, spec)));

  test('the pod needs a restart until it is replaced, or the change is taken back', () => {
    expect(problemsOf(changed())).toEqual(stale);
    const [{ metadata }] = changed().pods;
    expect(
      problemsOf({ ...changed(), pods: [{ ...pod('a'), metadata: { ...metadata, uid: 'next' } }] }),
    ).toEqual([]);
    expect(problemsOf(built(edited(changed(), running().vino.spec)))).toEqual([]);
  });

  test('a pod that had no record gets one of what was there before', () => {
    expect(problemsOf(changed(started(edited(built(given()), spec))))).toEqual(stale);
  });

  test('a restart of all its containers will do, but not of one, nor one that came earlier', () => {
    expect(problemsOf(restarted(changed(), 1, 1))).toEqual([]);
    expect(problemsOf(restarted(changed(), 1, 0))).toEqual(stale);
    expect(problemsOf(restarted(changed(started(restarted(running(), 1, 0))), 1, 1))).toEqual(stale);
  });
});

test('a container that restarted under a mistyped password keeps it when the password is put back', () => {
  const mistaken = started(restarted(started(built(edited(running(), NEW_PASSWORD))), 1, 0));
  const corrected = started(built(started(edited(mistaken, running().vino.spec))));
  expect(problemsOf(corrected)).toEqual([expect.stringContaining('delete Pod vino-system/pod-a')]);
  expect(problemsOf(restarted(corrected, 1, 1))).toHaveLength(1);
  expect(problemsOf(restarted(corrected, 2, 1))).toEqual([]);
});

test("a host that is wanted again gets its addresses back before another node's new host can take them", () => {
  const full = started(built(given(workers(2), { nodes: [node('a'), node('b')] })));
  const lowered = built(edited(full, workers(1)));
  const kept = (map) => without(map, 'ns-v-a-worker-1', 'ns-v-b-worker-1');
  const freed = recorded({ ...lowered, hosts: kept(lowered.hosts), secrets: kept(lowered.secrets) });
  expect(ledgerOf(freed)).not.toHaveProperty(['ns-v-b-worker-1/net']);

  const raised = built(edited(freed, workers(3)));
  expect(ledgerOf(raised)).toMatchObject(ledgerOf(full));
  expect(ledgerOf(raised, 'mac')).toMatchObject(ledgerOf(full, 'mac'));
  expect(problemsOf(built(edited(raised, workers(2))))).toEqual([]);
});

test('the record is stored before the password changes', () => {
  const { steps } = plan(edited(built(given()), NEW_PASSWORD));
  expect(steps.find(({ id }) => id === 'credentials').needs).toEqual(['start/pod-a']);
});

test('one password gives the pods of two DaemonSets different hashes', () => {
  const hashUnder = (uid) => {
    const ownerReferences = [{ uid, controller: true }];
    const pods = [{ ...pod('a'), metadata: { ...pod('a').metadata, ownerReferences } }];
    return JSON.parse(started(built(given({}, { pods }))).pods[0].metadata.annotations[STARTED_ANNOTATION])
      .credentials;
  };
  expect(hashUnder('one')).not.toBe(hashUnder('two'));
});

test('a Vino without a password waits for it, and writes nothing', () => {
  for (const before of [given(), running()]) {
    const inputs = edited(before, { bmcCredentials: { username: 'admin' } });
    expect([messagesOf(inputs), problemsOf(inputs), writesOf(inputs)]).toEqual([
      expect.stringContaining('set spec.bmcCredentials.password'),
      [],
      [],
    ]);
  }
});
