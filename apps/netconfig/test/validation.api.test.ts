import {
  BaremetalSet,
  ControlPlane,
  IpSet,
  Net,
  NetAttachment,
  NetConfig,
  VmSet,
} from '@plinth/api-director';
import { saying } from '@plinth/lab/testing';
import {
  baremetalSet,
  bridge,
  controlPlane,
  ipSet,
  netConfig,
  network,
  pins,
  shownOn,
  subnet,
  vmSet,
} from './fixtures';
import { NetconfigNamespace, useNetconfig } from './setup';

useNetconfig();

const withSubnet = (...subnets) => ({ networks: [network('Lab', ...subnets)] });
const v6 = { cidr: 'fd00::/64', allocationStart: 'fd00::10', allocationEnd: 'fd00::20' };
const macPin = (datacentre) => ({ 'web-0': { macReservations: { datacentre } } });

describe('the API server refuses', () => {
  let ns;
  beforeAll(async () => {
    ns = await NetconfigNamespace.with({
      domainName: 'example.org',
      reservations: macPin('fa:16:3a:00:00:0a'),
    });
  });

  test.each([
    [
      'a range outside its CIDR',
      withSubnet(subnet('a', 0, { allocationEnd: '10.0.1.5' })),
      'subnets[0].ipv4.allocationEnd',
    ],
    [
      'a leading zero in a range',
      withSubnet(subnet('a', 0, { allocationStart: '010.0.0.1' })),
      'subnets[0].ipv4.allocationStart',
    ],
    [
      'a gateway outside its CIDR',
      withSubnet(subnet('a', 0, { gateway: '10.0.1.1' })),
      'subnets[0].ipv4.gateway',
    ],
    ['a CIDR without a length', withSubnet(subnet('a', 0, { cidr: '10.0.0.0' })), 'subnets[0].ipv4.cidr'],
    ['an IPv6 CIDR under ipv4', withSubnet(subnet('a', 0, v6)), 'must be an IPv4 CIDR'],
    [
      'both families on one subnet',
      withSubnet(subnet('a', 0, {}, { ipv6: v6 })),
      'use two subnets to give a host both families',
    ],
    [
      'a subnet with no family',
      withSubnet({ name: 'a', attachConfiguration: 'main' }),
      'exactly one of ipv4 and ipv6',
    ],
    [
      'a misnamed control plane',
      { networks: [{ ...network('Lab', subnet('a', 0)), isControlPlane: true }] },
      'must have name Control',
    ],
    [
      'a leading zero in a pin',
      { reservations: pins({ 'web-0': { ctlplane: '010.0.0.1' } }) },
      'spec.reservations[web-0].ipReservations[ctlplane]',
    ],
    [
      'a short MAC',
      { reservations: { 'web-1': { macReservations: { datacentre: 'fa:16:3a' } } } },
      'spec.reservations[web-1].macReservations[datacentre]',
    ],
    [
      'a changed static MAC',
      { reservations: macPin('fa:16:3a:00:00:0b') },
      'can be removed, but not changed',
    ],
    ['a changed domain', { domainName: 'example.net' }, 'domainName cannot be changed'],
    [
      'a renamed bridge',
      { attachConfigurations: { main: bridge('br-other') } },
      'name of the bridge cannot be changed',
    ],
  ])('%s', async (_name, spec, cause) => {
    await expect(ns.patch(NetConfig, 'cloud', { spec })).rejects.toMatchObject({
      code: 422,
      ...saying(cause),
    });
  });

  test('the same mistakes in a child', async () => {
    await expect(
      ns.patch(NetAttachment, 'main-bridge', { spec: { attachConfiguration: bridge('br-other') } }),
    ).rejects.toThrow('bridge cannot be changed');
    await expect(ns.patch(Net, 'ctlplane', { spec: { allocationEnd: '10.0.1.5' } })).rejects.toThrow(
      'spec.allocationEnd',
    );
    await expect(ns.put(ipSet('Web', 1, { roleName: 'My Role/x' }))).rejects.toThrow('spec.roleName');
    await expect(ns.put(ipSet('Web', -1))).rejects.toThrow('spec.hostCount');
  });

  const role = {
    roleName: 'Web',
    roleCount: 1,
    cores: 1,
    memory: 1,
    diskSize: 1,
    baseImageVolumeName: 'base',
  };
  const disk = (name, diskSize = 1) => ({ name, diskSize });
  test.each(
    [
      [VmSet, { diskSize: 21 }, "root disk's diskSize cannot be changed"],
      [
        VmSet,
        { rootDisk: { diskSize: 20, baseImageVolumeName: 'other' } },
        "root disk's baseImageVolumeName cannot be changed",
      ],
      [VmSet, { additionalDisks: [disk('data', 2)] }, 'size, class and modes cannot be changed'],
      [VmSet, { additionalDisks: [disk('a'), disk('a')] }, 'disk names must differ'],
      [VmSet, { additionalDisks: [disk('rootdisk')] }, 'other than rootdisk'],
      [VmSet, { networks: [] }, 'spec.networks'],
      [VmSet, { roleName: 'my_role' }, 'letters, digits and hyphens'],
      [VmSet, { additionalDisks: [disk('data'), disk('d'.repeat(53))] }, '56 characters together'],
      [BaremetalSet, { roleName: 'a.b' }, 'letters, digits and hyphens'],
      [
        ControlPlane,
        { virtualMachineRoles: { a: role, b: { ...role, roleName: 'WEB' } } },
        'role names must differ',
      ],
      [ControlPlane, { virtualMachineRoles: { a: { ...role, diskSize: null } } }, 'needs a diskSize'],
      [ControlPlane, { domainName: 'example.org' }, 'domainName cannot be changed'],
      [BaremetalSet, { baseImageUrl: null }, 'baseImageUrl or provisionServerName'],
      [BaremetalSet, { bmhLabelSelector: { rack: '2' } }, 'only while count is 0'],
    ].map(([kind, spec, cause]) => ({ kind, spec, cause })),
  )('an $kind.kind that breaks the rule $cause', async ({ kind, spec, cause }) => {
    const machines = baremetalSet('Metal');
    const consumers = [
      vmSet('Web', undefined, [], { additionalDisks: [disk('data')] }),
      controlPlane(),
      { ...machines, spec: { ...machines.spec, count: 1 } },
    ];
    const consumer = consumers.find((candidate) => candidate.kind === kind.kind);
    await ns.put(consumer);
    await expect(ns.patch(kind, consumer.metadata.name, { spec })).rejects.toMatchObject({
      code: 422,
      ...saying(cause),
    });
  });
});

describe('a role that has hosts', () => {
  test.concurrent.each(
    [
      [VmSet, vmSet('Web', ['web-3'])],
      [BaremetalSet, baremetalSet('Web', ['web-3'])],
      [IpSet, ipSet('Web', 1)],
    ].map(([kind, set]) => ({ kind, set })),
  )('of an $kind.kind cannot be renamed, except in its case', async ({ kind, set }) => {
    const ns = await NetconfigNamespace.with({}, set);
    const rename = (roleName) => ns.patch(kind, 'web', { spec: { roleName } });
    await expect(rename('Other')).rejects.toThrow('roleName cannot be changed while the set has hosts');
    expect((await rename('WEB')).spec.roleName).toBe('WEB');
  });

  test.concurrent('can get back the name that its hosts have', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(vmSet('Wbe', ['web-3']));
    expect((await ns.patch(VmSet, 'wbe', { spec: { roleName: 'Web' } })).spec.roleName).toBe('Web');
  });
});

describe('the API server accepts', () => {
  test('the correction of a MAC that was given twice', async () => {
    const reservations = { ...macPin('fa:16:3a:00:00:0a'), b: macPin('fa:16:3a:00:00:0a')['web-0'] };
    const ns = await NetconfigNamespace.create();
    await ns.put(netConfig(ns.bridge, { reservations }));
    await ns.inState(NetConfig, 'cloud', 'Error', saying('is pinned to'));
    await ns.patch(NetConfig, 'cloud', { spec: { reservations: macPin('fa:16:3a:00:00:0b') } });
    await ns.settled();
  });

  test("a range that starts at an IPv6 subnet's anycast address, which is not issued", async () => {
    const ipv6 = {
      cidr: '2001:db8:5::40/122',
      allocationStart: '2001:db8:5::40',
      allocationEnd: '2001:db8:5::7f',
    };
    const ns = await NetconfigNamespace.with(
      withSubnet({ name: 'ctlplane', attachConfiguration: 'main', ipv6 }),
      ipSet('Node', 1),
    );
    expect(shownOn(await ns.get(IpSet, 'node'))).toEqual({ 'node-0': '2001:db8:5::41/122' });
  });

  test('a new attach key, and the removal or respelling of a static MAC', async () => {
    const ns = await NetconfigNamespace.with({ reservations: macPin('fa:16:3a:00:00:0a') });
    await ns.editSpec((spec) => (spec.attachConfigurations.added = bridge(`${ns.bridge}-2`)));
    await ns.editSpec((spec) => (spec.reservations = macPin('FA:16:3A:00:00:0A')));
    await ns.editSpec((spec) => (spec.reservations = {}));
    expect((await ns.settled()).status.provisioningStatus.attachReadyCount).toBe(2);
  });

  test('the zero values that an export carries, as unset', async () => {
    const ns = await NetconfigNamespace.create();
    const empty = { cidr: '', allocationStart: '', allocationEnd: '', gateway: '' };
    await ns.put(
      netConfig('', {
        ...withSubnet(subnet('ctlplane', 0, { gateway: '' }, { vlan: 0, ipv6: empty }), {
          name: 'six',
          attachConfiguration: 'main',
          ipv4: empty,
          ipv6: v6,
        }),
        attachConfigurations: {
          main: {
            ...bridge(ns.bridge),
            nodeSriovConfigurationPolicy: { desiredState: { port: '', numVfs: 0 } },
          },
        },
        domainName: '',
        ovnBridgeMacMappings: { physNetworks: [], preserveReservations: false },
      }),
      vmSet('Web', ['web-0'], ['ctlplane', 'six']),
    );
    await ns.until(NetConfig, 'cloud', ({ status }) =>
      expect(status?.hosts['web-0']).toEqual({
        ipaddresses: { ctlplane: '10.0.0.10/24', six: 'fd00::10/64' },
        ovnBridgeMacAdresses: { datacentre: expect.stringMatching(/^fa:16:3a:/) },
      }),
    );
    await ns.settled();
    expect([(await ns.get(Net, 'six')).spec.domainName, await ns.names(NetAttachment)]).toEqual([
      'lab.localdomain',
      ['main-bridge'],
    ]);
  });

  test('moving a root disk from the flat fields into rootDisk', async () => {
    const ns = await NetconfigNamespace.create();
    await ns.put(vmSet('Web'));
    const spec = {
      diskSize: null,
      baseImageVolumeName: null,
      rootDisk: { diskSize: 20, baseImageVolumeName: 'base' },
    };
    expect((await ns.patch(VmSet, 'web', { spec })).spec.rootDisk).toMatchObject({
      diskSize: 20,
      storageAccessMode: 'ReadWriteMany',
    });
  });
});

describe('what only the controller can see is an error that changes nothing', () => {
  let ns, neighbour;
  beforeAll(async () => {
    [ns, neighbour] = [await NetconfigNamespace.with({}, ipSet('Web', 2)), await NetconfigNamespace.with()];
  });
  const add =
    (...subnets) =>
    (spec) =>
      spec.networks.push(network('More', ...subnets));
  const pin = (reservations) => (spec) => (spec.reservations = reservations);
  let served = 0;

  test.each([
    [
      'one address pinned twice',
      pin(pins({ a: { ctlplane: '10.0.0.5' }, b: { ctlplane: '10.0.0.5' } })),
      ['spec.reservations', '10.0.0.5', 'a on ctlplane', 'b on ctlplane'],
    ],
    [
      'a pin outside its subnet',
      pin(pins({ 'web-0': { ctlplane: '10.0.1.5' } })),
      ['spec.reservations[web-0].ipReservations[ctlplane]', 'outside 10.0.0.0/24'],
    ],
    [
      'one MAC pinned twice, in two cases',
      pin({ ...macPin('fa:16:3a:00:00:0a'), b: { macReservations: { datacentre: 'FA:16:3A:00:00:0A' } } }),
      ['b on datacentre', 'web-0 on datacentre'],
    ],
    [
      'two subnets with one Net name',
      add(subnet('internal_api', 2), subnet('internalapi', 3)),
      ['internal_api and internalapi'],
    ],
    [
      'two subnets with one definition name',
      add(subnet('storage-static', 2)),
      ['storage and storage-static'],
    ],
    [
      'overlapping ranges',
      add(subnet('twin', 0, { allocationStart: '10.0.0.99', allocationEnd: '10.0.0.120' })),
      ['ctlplane (10.0.0.10-10.0.0.99)', 'twin'],
    ],
    [
      'a range the wrong way round',
      add(subnet('back', 2, { allocationStart: '10.0.2.200' })),
      ['spec.networks[2].subnets[0].ipv4.allocationEnd'],
    ],
  ])('%s', async (_name, change, causes) => {
    const { spec } = await ns.get(NetConfig);
    const nets = await ns.list(Net);
    await ns.editSpec(change);
    const config = await ns.inState(NetConfig, 'cloud', 'Error', {
      reason: 'OpenStackNetConfigError',
      ...saying(...causes),
    });
    expect(await ns.list(Net)).toEqual(nets);
    expect(shownOn(config)).toEqual({ 'web-0': '10.0.0.10/24', 'web-1': '10.0.0.11/24' });
    await ns.inState(IpSet, 'web', 'Provisioned');
    await neighbour.put(ipSet('Db', ++served));
    await neighbour.inState(IpSet, 'db', 'Provisioned');

    await ns.edit(NetConfig, 'cloud', (live) => (live.spec = spec));
    await ns.settled();
  });
});
