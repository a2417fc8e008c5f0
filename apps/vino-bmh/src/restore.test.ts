import { NAME_LABEL, NAMESPACE_LABEL, NODE_ANNOTATION } from '@plinth/api-vino';
import { checkRestore } from '@plinth/runtime';
import { network, oldNetwork, pool, vino } from '../test/fixtures';
import {
  built,
  given,
  ledgerOf,
  messagesOf,
  node,
  problemsOf,
  recorded,
  writesOf,
  written,
} from '../test/plans';
import { stateOf } from './restore';

const labels = { role: 'hv' };
const nodes = ['a', 'b'].map((name) => node(name, { labels }));
const saved = built(given({ nodeSelector: { matchLabels: labels } }, { nodes }));
const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
const { annotations } = checkRestore(withMetadata(saved.vino, { uid: 'old' }), stateOf(saved));
const restored = withMetadata(saved.vino, { uid: 'new', annotations });
const POOL = 'ippool-10-0-0-0-16';

function awaitedWith(changes, object = restored) {
  const inputs = { ...saved, nodes, vino: object, ...changes };
  return checkRestore(object, stateOf(inputs)).wait?.cause.replace(/.*waits for (.*)/, '$1');
}

describe('a restored Vino waits for', () => {
  test.each([
    ['nothing once all is there', {}, undefined],
    ['its pools', { pools: [] }, `IPPool ${POOL}`],
    ['its hosts', { hosts: new Map() }, 'BareMetalHost ns-v-a-worker-0, BareMetalHost ns-v-b-worker-0'],
    ['its nodes', { nodes: [nodes[0]] }, 'Node b with the labels of nodeSelector'],
    ["its nodes' labels", { nodes: [nodes[0], node('b')] }, 'Node b with the labels of nodeSelector'],
    [
      'its entries, where another pool has taken the name',
      { pools: [pool(POOL, { subnet: '10.0.0.0/16' })] },
      `IPPool ${POOL}, this Vino's entries in the existing IPPool ${POOL}`,
    ],
  ])('%s', (_, changes, awaited) => expect(awaitedWith(changes)).toBe(awaited));
});

describe('a Vino without a stamp', () => {
  const fresh = withMetadata(saved.vino, { uid: 'new' });
  const fromVelero = withMetadata(fresh, { labels: { 'velero.io/restore-name': 'r' } });

  test.each([
    ['is a first install if nothing is there', fresh, { pools: [], hosts: new Map() }, undefined],
    ['goes on with a first install that was cut short', fresh, { hosts: new Map() }, undefined],
    ['waits for the pool of hosts that came first', fresh, { pools: [] }, 'IPPool for 10.0.0.0/16'],
    [
      "waits for its pool if it has Velero's label",
      fromVelero,
      { pools: [], hosts: new Map() },
      'IPPool for 10.0.0.0/16',
    ],
    [
      'then waits for the hosts that the pool names',
      fromVelero,
      { hosts: new Map() },
      expect.stringContaining('ns-v-b-worker-0'),
    ],
    [
      'does not wait if it has been running here',
      { ...fromVelero, status: {} },
      { hosts: new Map() },
      undefined,
    ],
  ])('%s', (_, object, changes, awaited) => expect(awaitedWith(changes, object)).toEqual(awaited));
});

test('without its pool and on new Nodes, hosts keep their addresses, and a new node takes none of them', () => {
  const all = [node('0', { labels }), ...nodes];
  const after = recorded({ ...saved, pools: [], nodes: all, pods: given({}, { nodes: all }).pods });
  for (const field of ['ip', 'mac']) {
    expect(ledgerOf(after, field)).toMatchObject(ledgerOf(saved, field));
    expect(new Set(Object.values(ledgerOf(after, field))).size).toBe(6);
  }
  expect(after.pools[0].spec.allocatedRanges.slice(0, 3).map(({ allocatedTo }) => allocatedTo)).toEqual([
    'a',
    'b',
    '0',
  ]);
});

test.each([
  ['waits if it has that subnet', oldNetwork(0), false],
  ['waits if it has those MACs', network(1, { macPrefix: network().macPrefix }), false],
  ['goes on if it has neither', network(1), true],
])('while a pool is awaited, another Vino %s', (_, shared, records) => {
  const inputs = given({}, { vino: vino('ns', 'other', { networks: [shared] }), restoredVinos: [restored] });
  expect(written(inputs, 'IPPool').length > 0).toBe(records);
  expect(messagesOf(inputs).includes('Vino ns/v was restored and waits for the IPPool of 10.0.0.0/16')).toBe(
    !records,
  );
  expect(
    written(
      { ...inputs, pools: saved.pools, vino: vino('ns', 'other', { networks: [oldNetwork(0)] }) },
      'IPPool',
    ),
  ).toHaveLength(1);
});

test("no Vino takes a node that has another's hosts, though that Vino is gone", () => {
  const metadata = {
    name: 'ns-gone-a-worker-0',
    labels: { [NAME_LABEL]: 'gone', [NAMESPACE_LABEL]: 'ns' },
    annotations: { [NODE_ANNOTATION]: 'a' },
  };
  const inputs = given({}, { othersHosts: [{ kind: 'BareMetalHost', metadata }] });
  expect(problemsOf(inputs)[0]).toContain(
    'conflict with Vino ns/gone, which has BareMetalHost ns-gone-a-worker-0 on node a',
  );
  expect(writesOf(inputs).map(({ object }) => object.kind)).toEqual(['Secret']);
});
