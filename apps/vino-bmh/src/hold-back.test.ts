import { RELEASE_ANNOTATION } from '@plinth/api-vino';
import { daemonSetTemplate, network, oldNetwork, POD, port, set } from '../test/fixtures';
import {
  built,
  byName,
  deleted,
  edited,
  given,
  ledgerOf,
  messagesOf,
  networkDataOf,
  node,
  problemsOf,
  recorded,
  started,
  withHost,
  writesOf,
  written,
} from '../test/plans';
import { planTeardown } from './teardown';

const USED = 'ns-v-a-worker-1';
const IMAGE = { image: { url: 'http://images.invalid/os' } };
const CONSUMER = { consumerRef: { kind: 'Machine', namespace: 'users', name: 'one' } };
const RELEASED = { [RELEASE_ANNOTATION]: 'true' };
const labels = { role: 'hv' };
const spare = network(1, { name: 'spare' });
const ports = [port(), port('eth1')];
const sets = (fields = {}) => ({ nodes: [set({ count: 2, networkInterfaces: ports, ...fields })] });
const SPEC = { nodeSelector: { matchLabels: labels }, networks: [network(), spare], ...sets() };
const TOLERANT = POD.replace('containers', 'tolerations: [{operator: Exists}], containers');

/** Two hosts on each of two nodes, of which one is in use. */
function running(use = IMAGE, annotations = {}) {
  const nodes = ['a', 'b'].map((name) => node(name, { labels }));
  const inputs = started(built(given(SPEC, { nodes, daemonSetTemplate: daemonSetTemplate(TOLERANT) })));
  return withHost({ ...inputs, daemonSets: byName(written(inputs, 'DaemonSet')) }, USED, use, annotations);
}

function confirmed(inputs) {
  const [, key, code] = /annotation (\S+)=(\S+)$/.exec(problemsOf(inputs)[0]);
  return {
    ...inputs,
    vino: { ...inputs.vino, metadata: { ...inputs.vino.metadata, annotations: { [key]: code } } },
  };
}

const MOVES = Object.entries({
  'another subnet': [{ networks: [network(2), spare] }, `10.0.0.13 of BareMetalHost ${USED}`],
  "another network's name": [
    {
      networks: [network(0, { name: 'nte' }), spare],
      ...sets({ networkInterfaces: [port('eth0', 'nte'), port('eth1', 'nte')] }),
    },
    `10.0.0.13 of BareMetalHost ${USED}`,
  ],
  'an interface on another network': [
    sets({ networkInterfaces: [port(), port('eth1', 'spare')] }),
    '10.0.0.14 of',
  ],
  "another interface's name": [sets({ networkInterfaces: [port(), port('eht1')] }), '10.0.0.14 of'],
  'a dropped interface': [sets({ networkInterfaces: [port()] }), '10.0.0.14 of'],
  'a dropped network that only has a bridge': [{ networks: [network()] }, '10.1.0.10 of node a'],
  'a range without a bridge': [
    { networks: [network(), oldNetwork(1, { name: 'spare' })] },
    '10.1.0.10 of node a',
  ],
  'a dropped DHCP range': [
    { networks: [network(0, { dhcpAllocationStart: undefined, dhcpAllocationStop: undefined }), spare] },
    '10.0.4.0 of node a',
  ],
}).map(([name, [spec, lost]]) => ({ name, spec, lost }));

const REMOVALS = Object.entries({
  'another selector': { nodeSelector: { matchLabels: { role: 'hw' } } },
  "another set's name": sets({ name: 'wroker' }),
  'a lower count': sets({ count: 1 }),
  'no sets': { nodes: [] },
}).map(([name, spec]) => ({ name, spec }));

describe.each([IMAGE, CONSUMER, { customDeploy: { method: 'x' } }, { externallyProvisioned: true }])(
  'a host with %j',
  (use) => {
    test.each(REMOVALS)('holds back $name, and nothing is written', ({ spec }) => {
      const inputs = edited(running(use), spec);
      expect(problemsOf(inputs)).toEqual([
        expect.stringMatching(`held back.*${USED}.*${RELEASE_ANNOTATION}=true`),
      ]);
      expect(writesOf(inputs)).toEqual([]);
    });
  },
);

test.each(REMOVALS)('$name deletes the host once it is marked, or no longer in use', ({ spec }) => {
  for (const inputs of [running(CONSUMER, RELEASED), running({})])
    expect(deleted(edited(inputs, spec))).toContain(USED);
});

test('a mark deletes no host that is wanted', () => expect(deleted(running(IMAGE, RELEASED))).toEqual([]));

test('a lower count that spares the hosts in use goes ahead', () => {
  const inputs = withHost(running({}), 'ns-v-a-worker-0', IMAGE);
  expect(deleted(edited(inputs, sets({ count: 1 })))).toEqual([USED, 'ns-v-b-worker-1']);
});

test('a new selector reaches the DaemonSet only once the hosts that it drops are gone', () => {
  const inputs = edited(running(IMAGE, RELEASED), REMOVALS[0].spec);
  expect(written(inputs, 'DaemonSet')).toEqual([]);
  expect(written({ ...inputs, hosts: new Map() }, 'DaemonSet')[0].spec.template.spec.nodeSelector).toEqual({
    role: 'hw',
  });
});

describe.each(MOVES)('$name', ({ spec, lost }) => {
  test('is held back, and nothing is written', () => {
    const inputs = edited(running(), spec);
    expect(problemsOf(inputs)).toEqual([expect.stringContaining(lost)]);
    expect(writesOf(inputs)).toEqual([]);
  });

  test('goes ahead once it is confirmed, or if no host is in use', () => {
    for (const inputs of [confirmed(edited(running(), spec)), edited(running({}), spec)])
      expect(written(recorded(inputs), 'Node')).toHaveLength(2);
  });
});

test("a host without a copy of its addresses is judged by its node's", () => {
  const inputs = running(IMAGE, { 'plinth.internal/addresses': undefined });
  expect(problemsOf(edited(inputs, MOVES[0].spec))).toEqual([expect.stringContaining(MOVES[0].lost)]);
});

test('a confirmed subnet leaves the old addresses taken, and confirms no later change', () => {
  const before = running();
  const after = built(built(confirmed(edited(before, MOVES[0].spec))));
  expect(networkDataOf(after, USED)).toMatch(/^10\.2\.0\./);
  expect(after.pools[0].spec.allocatedIPs.map(({ ip }) => ip)).toEqual([
    '10.0.0.10',
    '10.0.0.11',
    '10.0.0.13',
    '10.0.0.14',
    '10.0.0.15',
    '10.0.0.16',
    '10.0.0.18',
  ]);
  expect(problemsOf(edited(after, { networks: [network(3), spare] }))).toEqual([
    expect.stringContaining('held back'),
  ]);
});

describe('the pods of hosts in use', () => {
  test('are not rolled by another image, whatever the template says', () => {
    const template = daemonSetTemplate(TOLERANT.replace('image: sushy', 'image: sushi'));
    const strategyWith = (use) =>
      written({ ...running(use), daemonSetTemplate: template }, 'DaemonSet')[0].spec.updateStrategy;
    expect([strategyWith(IMAGE), strategyWith({})]).toEqual([{ type: 'OnDelete' }, undefined]);
  });

  const affinity =
    'affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}';
  test.each([
    ['fewer tolerations', POD],
    ['another affinity', TOLERANT.replace('containers', `${affinity}, containers`)],
  ])('hold back a template with %s until it is confirmed', (_, text) => {
    const inputs = { ...running(), daemonSetTemplate: daemonSetTemplate(text) };
    expect(writesOf(inputs)).toEqual([]);
    expect(written(confirmed(inputs), 'DaemonSet')).toHaveLength(1);
  });
});

test('a host in use keeps its network data when its set names no template any more', () => {
  const inputs = edited(running(), sets({ networkDataTemplate: undefined }));
  expect(deleted(inputs)).toHaveLength(3);
  expect(deleted(inputs)).not.toContain(`${USED}-network-data`);
});

describe('a node', () => {
  const withNodeA = (inputs, change) => ({ ...inputs, nodes: [...change(inputs.nodes[0]), inputs.nodes[1]] });
  const unlabelled = (each) => [{ ...each, metadata: { ...each.metadata, labels: {} } }];

  test.each([
    ['is absent', () => []],
    ['has registered again without its labels', () => [node('a')]],
  ])('that %s keeps even its free hosts and their addresses, until they are marked', (_, change) => {
    const inputs = withNodeA(running({}), change);
    expect([deleted(inputs), written(inputs, 'IPPool')]).toEqual([[], []]);
    expect(messagesOf(inputs)).toMatch(new RegExp(`node a is absent.*${USED}.*${RELEASE_ANNOTATION}`));
    expect(deleted(withHost(inputs, USED, IMAGE, RELEASED))).toEqual([USED]);
  });

  test('that loses its label keeps all its hosts if one is in use, and none otherwise', () => {
    const inputs = withNodeA(running(), unlabelled);
    expect([deleted(inputs), written(inputs, 'IPPool')]).toEqual([[], []]);
    expect(problemsOf(inputs)).toEqual([expect.stringMatching(`node a is no longer selected.*${USED}`)]);
    expect(deleted(withNodeA(running({}), unlabelled))).toEqual(['ns-v-a-worker-0', USED]);
  });
});

test('deleting the Vino removes a host that only has an image, and waits for a consumer unless the host is marked', () => {
  const goes = (inputs) => deleted(inputs, planTeardown).includes(USED);
  expect([running(IMAGE), running(CONSUMER), running(CONSUMER, RELEASED)].map(goes)).toEqual([
    true,
    false,
    true,
  ]);
});

test('a free host that a typo removed comes back with the addresses that its pod still has for it', () => {
  const before = running({});
  const withoutSecond = (map) => new Map([...map].filter(([name]) => !name.includes('worker-1')));
  const lowered = built(edited(before, sets({ count: 1 })));
  const gone = recorded({
    ...lowered,
    hosts: withoutSecond(lowered.hosts),
    secrets: withoutSecond(lowered.secrets),
  });
  expect(ledgerOf(gone)).not.toHaveProperty([`${USED}/net`]);
  const after = built(edited(gone, sets()));
  expect([ledgerOf(after), ledgerOf(after, 'mac'), problemsOf(after)]).toEqual([
    ledgerOf(before),
    ledgerOf(before, 'mac'),
    [],
  ]);
});
