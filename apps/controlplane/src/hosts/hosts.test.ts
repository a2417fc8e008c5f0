import { IpSet, VmSet } from '@plinth/api-director';
import { baremetalSet, issued, net, netConfig, object, vmSet } from '../../test/fixtures';
import { addressBook, requestLabels } from './addresses';
import { controlPlaneNetwork, resolveNetworks } from './networks';
import { holderOf } from './rivals';
import { admit } from './set';

const configs = [netConfig('br')];

describe('networks', () => {
  test('a subnet is found by its own label, not by the name of its network', () => {
    const labels = {
      'ooo-subnetname': 'ctlplane_leaf1',
      'ooo-netname-lower': 'ctlplane',
      'ooo-ctlplane-network': 'true',
    };
    const nets = [net('ctlplane_leaf1', {}, { labels })];
    const { value } = resolveNetworks({ nets, configs }, ['ctlplane_leaf1', 'ctlplane_leaf1']);
    expect(value).toEqual([{ subnet: 'ctlplane_leaf1', net: nets[0], config: configs[0] }]);
    expect(controlPlaneNetwork(value).value).toBe(value[0]);
    expect(resolveNetworks({ nets, configs }, ['ctlplane']).problem.reason).toBe('OSNetNotFound');
  });

  test.each([
    ['has no owner yet', [net('a', {}, { ownerReferences: [] })], 'waiting', 'OSNetWaiting'],
    ['has a twin', [net('a'), net('a', {}, { name: 'twin' })], 'stalled', 'OSNetError'],
  ])('a Net that %s is not used', (_what, nets, kind, reason) => {
    expect(resolveNetworks({ nets, configs }, ['a']).problem).toMatchObject({ kind, reason });
  });

  test("a request names the first network's NetConfig in both spellings, and leaves others' labels", () => {
    const labels = { theirs: 'x', 'ooo-subnetname/dropped': 'true' };
    const networks = [
      { subnet: 'a', config: configs[0] },
      { subnet: 'b', config: { metadata: { name: 'second' } } },
    ];
    expect(requestLabels({ metadata: { labels } }, networks)).toEqual({
      theirs: 'x',
      'ooo-subnetname/a': 'true',
      'ooo-subnetname/b': 'true',
      'osnetconfig-ref': 'cloud',
      'osnetconfig-reconcile-dep': 'cloud',
    });
  });
});

describe('addresses', () => {
  const OLD = { ctlplane: '10.0.0.9/24' };
  const NEW = { ctlplane: '10.0.0.10/24' };

  test.each([
    ['are shown before they are used', 'X', undefined, NEW, false],
    ['are used once the stored status shows them', 'x', NEW, NEW, true],
    ['follow a move', 'X', OLD, NEW, false],
    ["of another role's host of the same name are not taken", 'Other', undefined, {}, false],
    ['that the ledger has lost stay on show, but are given to no machine', 'Other', OLD, OLD, false],
  ])('%s', (_name, recordedRole, ipaddresses, shown, isUsable) => {
    const { value } = resolveNetworks(issued(recordedRole, { 'x-0': '10.0.0.10' }), ['ctlplane']);
    expect(addressBook(value, 'X', { 'x-0': { ipaddresses } })('x-0')).toMatchObject({ shown, isUsable });
  });
});

describe('a role belongs', () => {
  const aged = (consumer, year, status, labels) => ({
    ...consumer,
    metadata: { ...consumer.metadata, creationTimestamp: `${year}-01-01T00:00:00Z`, labels },
    status,
  });
  const addressed = (hostname) => ({ [hostname]: { ipaddresses: { ctlplane: '10.0.0.10/24' } } });
  const metal = baremetalSet('p', 1);
  const vms = vmSet('COMPUTE', 1);

  // prettier-ignore
  test.each([
    ['to the oldest', aged(metal, 2020), aged(vms, 2021)],
    ['to a younger one that has its addresses', aged(object(IpSet, 'i', { spec: { roleName: 'compute' } }), 2021, { hosts: addressed('compute-0') }), aged(vms, 2020, { vmHosts: { 'compute-0': {} } })],
    ['after a restore, to the one whose labels ask for addresses', aged(metal, 2021, undefined, { 'ooo-subnetname/a': 'true' }), aged(vms, 2020)],
    ['not to an older one that was renamed to it', aged(metal, 2021, { baremetalHosts: addressed('compute-0') }), aged(vms, 2020, { vmHosts: addressed('former-0') })],
  ])('%s', (_name, winner, loser) => {
    expect([holderOf('Compute', [winner, loser]), holderOf('Compute', [loser, winner])]).toEqual([winner, winner]);
  });
});

test.each([
  ['a role that cannot start a hostname', 'My_Role', 1, 'cannot start a hostname'],
  ['an absurd count', 'Controller', 2 ** 31, 'a set can have 1000'],
])('%s is refused at once', (_what, roleName, count, words) => {
  const { refusal } = admit(
    { set: vmSet(roleName, count, {}, 'a'), rivals: [], ...issued('', {}) },
    { kind: VmSet, count },
  );
  expect(refusal).toMatchObject({
    hosts: undefined,
    progress: { kind: 'stalled', cause: expect.stringContaining(words) },
  });
});
