import { controllerReference } from '@plinth/api-kubernetes';
import { causesOf } from '@plinth/conditions';
import { adoptsAny } from '@plinth/runtime';
import { controlPlane, generatedSecrets, issued, net, netConfig, role, vmSet } from '../../test/fixtures';
import { roleSets } from './children';
import { plan } from './plan';
import { refusalOf } from './refusal';
import { versionOf } from './release';
import { sumUp } from './summary';
import { vipsOf } from './vips';

const image = (openStackClientImageURL) => ({ openStackClientImageURL });

test.each([
  [{ openStackRelease: 'train', ...image('a:17.1') }, undefined, '16.2'],
  [{ openStackRelease: 'wallaby' }, undefined, '17.1'],
  [image('example.org:5000/client:17.0.1-3@sha256:12.34'), '16.2', '17.0'],
  [image('example.org/tripleowallaby/openstack-tripleoclient:current-tripleo'), undefined, '17.1'],
  [image('example.org/openstack-tripleoclient:latest'), 'wallaby', '17.1'],
  [{}, '17.0', '17.0'],
  [{}, undefined, '16.2'],
  [image('client:18.0'), undefined, 'CtlPlaneNotSupportedVersion'],
])('%j with the default release %s is %s', (spec, release, expected) => {
  const { value, problem } = versionOf(controlPlane({}, spec), { image: 'client:16.2', release });
  expect(value ?? problem.reason).toBe(expected);
});

describe('virtual IPs', () => {
  const inputs = {
    nets: [net('a'), net('b'), net('plain', { vip: false })],
    configs: [netConfig('br')],
    vmSets: [],
  };
  const on = (subnet, name) => role(name, 1, { networks: [subnet] });

  test('there is none without a network that has one', () => {
    expect(vipsOf(controlPlane({ x: on('plain', 'X') }), '16.2', inputs).value).toEqual({
      networks: [],
      hosts: {},
      waits: [],
    });
  });

  test("the roles' keys decide the order, not the order in which they were written", () => {
    const { networks } = vipsOf(controlPlane({ z: on('a', 'A'), y: on('b', 'B') }), '16.2', inputs).value;
    expect(networks.map(({ subnet }) => subnet)).toEqual(['b', 'a']);
  });

  test.each([
    ['16.2', []],
    ['17.1', ['cache']],
  ])('on %s, services have %j', (version, expected) => {
    const plane = controlPlane({}, { additionalServiceVIPs: { Cache: 'plain' } });
    expect(Object.keys(vipsOf(plane, version, inputs).value.hosts)).toEqual(expected);
  });

  test.each([
    [{ x: role('Redis', 1) }, undefined, 'redis is the name of more than one'],
    [{}, { ['__proto__']: 'a' }, 'service __proto__ cannot be a hostname'],
  ])('roles %j with services %j are refused', (roles, additionalServiceVIPs, words) => {
    expect(refusalOf(controlPlane(roles, { additionalServiceVIPs }), { value: '17.1' }, []).cause).toContain(
      words,
    );
  });
});

describe('the summed state', () => {
  const statusIn = (type) => ({
    observedGeneration: 1,
    conditions: [
      { type, status: 'True', reason: `Own${type}`, message: `is ${type}` },
      { type: 'Ready', status: ['Provisioned', 'Empty'].includes(type) ? 'True' : 'False' },
    ],
  });
  const child = (type, index) => ({
    name: `c${index}`,
    settled: type && { metadata: { generation: 1 }, status: statusIn(type) },
  });

  test.each([
    [['Error'], 'Provisioned', false, 'Waiting/OpenStackClientPodMissing'],
    [['Provisioning', 'Error'], 'Provisioned', true, 'Error/OwnError'],
    [['Deprovisioning', 'Provisioning'], 'Provisioned', true, 'Provisioning/OpenStackVMSetProvisioning'],
    [['Waiting', 'Deprovisioning'], 'Provisioned', true, 'Deprovisioning/OpenStackVMSetDeprovisioning'],
    [['Provisioned', undefined], 'Provisioned', true, 'Waiting/OpenStackVMSetInitialize'],
    [['Provisioned'], 'Waiting', true, 'Waiting/OpenStackClientPodMissing'],
    [['Provisioned'], 'Error', true, 'Error/OpenStackClientError'],
    [['Empty', 'Provisioned'], 'Provisioned', true, 'ready/OpenStackVMSetProvisioned'],
  ])('of sets %j, a client in %s and a pod (%s) is %s', (sets, client, hasPod, expected) => {
    const { state, kind, reason } = sumUp(sets.map(child), child(client, 9), hasPod);
    expect(`${state ?? kind}/${reason}`).toBe(expected);
  });

  test("repeats a stalled set's causes, and names that set as the awaited object", () => {
    const conditions = ['Error', 'Stalled'].map((type) => ({ type, status: 'True', reason: 'Own' }));
    const causes = [{ reason: 'Own', cause: 'too small', remedy: 'grow it', field: 'spec.cores' }];
    const settled = { ...vmSet('A', 1), status: { conditions, causes } };
    const outcome = sumUp([{ name: 'a', settled }], child('Provisioned', 9), true);
    expect(outcome.kind).toBe('stalled');
    expect(causesOf(outcome)).toEqual([
      {
        reason: 'Own',
        cause: 'OpenStackVMSet a: too small',
        remedy: 'grow it',
        awaited: { kind: 'OpenStackVMSet', name: 'a' },
      },
    ]);
  });

  test.each([
    ['has the spec and has seen it', 2, 1, true],
    ['has yet to get a raised count', 1, 1, false],
    ['has the raised count but has not seen it', 2, 2, false],
  ])('whether the status counts of a set that %s', (_what, count, generation, counts) => {
    const set = vmSet('A', count);
    const live = { ...set, metadata: { ...set.metadata, generation }, status: statusIn('Provisioned') };
    expect(roleSets(controlPlane({ a: role('A', 2) }), [live])[0].settled !== undefined).toBe(counts);
  });
});

test.each([
  ['of its role without an owner', 'A', undefined, 'ready'],
  ['of another role', 'B', undefined, 'stalled'],
  ["of someone else's", 'A', [{ kind: 'Other', name: 'other', controller: true }], 'stalled'],
])('whether it takes a namesake VMSet %s', (_what, roleName, ownerReferences, kind) => {
  const live = { ...vmSet(roleName, 1), metadata: { name: 'a', ownerReferences } };
  const [{ step }] = roleSets(controlPlane({ a: role('A', 1) }), [live]);
  expect([step.outcome.kind, step.writes?.length ?? 0]).toEqual([kind, kind === 'ready' ? 1 : 0]);
});

describe('a control plane that has been at work', () => {
  const vip = { controlplane: { ipaddresses: { ctlplane: '10.0.0.10/24' } } };
  const labels = { 'ooo-subnetname/ctlplane': 'true' };
  const planeWith = (roles) => ({
    ...controlPlane(roles),
    metadata: { name: 'overcloud', uid: 'plane-1', labels },
    status: { vipStatus: vip },
  });
  const ownerReferences = [controllerReference(planeWith({}))];
  const setWith = (vmHosts, metadata = { ownerReferences }) => ({
    ...vmSet('A', 1),
    metadata: { name: 'a', labels, ...metadata },
    status: { vmHosts },
  });
  const [ssh, passwords] = generatedSecrets({ ownerReferences });
  const planned = (roles, rest) =>
    plan({
      plane: planeWith(roles),
      ...issued('ControlPlane', { controlplane: '10.0.0.10' }),
      version: { value: '16.2' },
      rivals: [],
      secrets: { ssh, passwords },
      fresh: {},
      vmSets: [],
      ...rest,
    });

  test.each([
    ['keeps its virtual IP while a removed role has VMs', { 'a-0': {} }, ['10.0.0.10/24']],
    ['gives it up once they are gone', {}, []],
  ])('%s', (_name, vmHosts, expected) => {
    const { hosts } = planned({}, { vmSets: [setWith(vmHosts)] });
    expect(Object.values(hosts).map(({ ipaddresses }) => ipaddresses.ctlplane)).toEqual(expected);
  });

  test.each([
    ['needs no confirmation to write its own VMSet', { ownerReferences }, false],
    ['adopts a VMSet only once the API server has confirmed that it is not being deleted', {}, true],
  ])('%s', (_name, metadata, must) => {
    const { irreversible, steps } = planned({ a: role('A', 1) }, { vmSets: [setWith({}, metadata)] });
    expect(irreversible || adoptsAny({ metadata: { uid: ownerReferences[0].uid } }, steps)).toBe(must);
  });

  test('stops owning its keys and passwords even if it is refused, as deleting it would lose them', () => {
    const { steps, progress } = planned({ a: role('ControlPlane', 1) });
    expect(progress.reason).toBe('InvalidSpec');
    expect(steps.flatMap(({ writes }) => writes).map(({ object }) => object)).toEqual(generatedSecrets());
  });
});
