import { vmSet } from '../../test/fixtures';
import { renderVm } from './render';

const setWith = (spec, uid = 'abcd-1') => {
  const set = vmSet('Controller', 1, { runStrategy: 'Manual', ...spec });
  return { ...set, metadata: { ...set.metadata, namespace: 'openstack', uid } };
};
const bridged = (...names) => names.map((name) => ({ name, binding: 'bridge', multus: name }));
const render = (set, nics, live, dns = { servers: [], searches: [] }) =>
  renderVm({ set, nics, dns }, 'controller-0', live);
const names = (devices) => devices.map(({ name }) => name);

test('a VM with every option', () => {
  const set = setWith({
    additionalDisks: [
      {
        name: 'data',
        diskSize: 5,
        storageClass: 'fast',
        storageVolumeMode: 'Block',
        dedicatedIOThread: true,
      },
    ],
    ioThreadsPolicy: 'shared',
    blockMultiQueue: true,
    nodeSelector: { zone: 'a' },
  });
  const nics = [...bridged('ctlplane'), { name: 'tenant', binding: 'sriov', multus: 'fast-sriov-network' }];
  const dns = { servers: ['192.0.2.1', '192.0.2.2', '192.0.2.3', '192.0.2.4'], searches: ['example.org'] };
  expect(JSON.stringify(render(set, nics, undefined, dns), null, 1)).toMatchSnapshot();
});

test('a network that is added to a VM comes last, so that the guest renames no interface', () => {
  const live = render(setWith({}), bridged('ctlplane', 'tenant'));
  const { networks, domain } = render(setWith({}), bridged('aaa', 'ctlplane', 'tenant'), live).spec.template
    .spec;
  expect(names(networks)).toEqual(['default', 'ctlplane', 'tenant', 'aaa']);
  expect(names(domain.devices.interfaces)).toEqual(names(networks));
});

test("under a new UID, a VM's disks keep their stem, and one that someone else attached stays", () => {
  const live = render(setWith({ additionalDisks: [{ name: 'old', diskSize: 1 }] }), []);
  live.spec.template.spec.volumes.push({ name: 'theirs', persistentVolumeClaim: { claimName: 'theirs' } });
  live.spec.template.spec.domain.devices.disks.push({ name: 'theirs' });
  const { spec } = render(setWith({ additionalDisks: [{ name: 'new', diskSize: 1 }] }, 'ffff-2'), [], live);
  const expected = ['rootdisk', 'cloudinitdisk', 'fencingdisk', 'theirs', 'controller-0-abcd-new'];
  expect([names(spec.template.spec.volumes), names(spec.template.spec.domain.devices.disks)]).toEqual([
    expected,
    expected,
  ]);
  expect(spec.dataVolumeTemplates.map(({ metadata }) => metadata.name)).toEqual([
    'controller-0-abcd',
    'controller-0-abcd-new',
  ]);
});

test.each([
  [{}, 'LiveMigrate'],
  [{ evictionStrategy: 'None' }, 'None'],
  [
    { evictionStrategy: 'LiveMigrate', additionalDisks: [{ name: 'a', storageAccessMode: 'ReadWriteOnce' }] },
    'None',
  ],
])('%j is evicted by %s', (spec, expected) => {
  expect(render(setWith(spec), []).spec.template.spec.evictionStrategy).toBe(expected);
});

test.each([
  ['a restored snapshot', (name) => ({ dataVolume: { name: `restore-1-${name}` } })],
  ['a storage migration', (name) => ({ dataVolume: { name: `${name}-mig-1` } })],
  ['plain claims', (name) => ({ persistentVolumeClaim: { claimName: `moved-${name}` } })],
])('disks that now come from %s stay as they are, and no blank one is added', (_what, sourceFor) => {
  const set = setWith({ additionalDisks: [{ name: 'data', diskSize: 1 }] });
  const live = render(set, []);
  const { spec } = live.spec.template;
  spec.volumes = spec.volumes.map((volume) =>
    volume.dataVolume ? { name: volume.name, ...sourceFor(volume.dataVolume.name) } : volume,
  );
  live.spec.dataVolumeTemplates = live.spec.dataVolumeTemplates.flatMap((template) => {
    const { dataVolume } = sourceFor(template.metadata.name);
    return dataVolume ? { ...template, metadata: dataVolume } : [];
  });
  expect(render(set, [], live).spec).toEqual(live.spec);
});
