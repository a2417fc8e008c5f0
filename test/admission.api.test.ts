import { readFileSync } from 'node:fs';
import { NetConfig, VmSet } from '@plinth/api-director';
import { Vino } from '@plinth/api-vino';
import { nextNamespaceName, suite, TestNamespace, useLab } from '@plinth/lab/testing';
import { parseAllDocuments } from 'yaml';

// The chart's admission policies, and objects that were stored before a rule existed. No app runs.

useLab();

const documentsIn = (file) =>
  parseAllDocuments(readFileSync(`deploy/${file}.yaml`, 'utf8')).map((each) => each.toJS());
const exampleOf = (file, kind) => documentsIn(`examples/${file}`).find((each) => each.kind === kind.kind);
const named = (example, spec) => ({
  ...example,
  metadata: { name: 'a' },
  spec: { ...example.spec, ...spec },
});
const netConfig = (reservations) => named(exampleOf('netconfig/networks', NetConfig), { reservations });
const vino = (...nodes) => named(exampleOf('vino-bmh/vino', Vino), { nodes });
const ips = (...addresses) =>
  Object.fromEntries(addresses.map((ctlplane, index) => [`h-${index}`, { ipReservations: { ctlplane } }]));
const macs = (...addresses) =>
  Object.fromEntries(
    addresses.map((datacentre, index) => [`h-${index}`, { macReservations: { datacentre } }]),
  );
const namespace = () =>
  new TestNamespace(suite.lab, nextNamespaceName(), { kinds: [NetConfig, Vino, VmSet], name: 'a' }).create();
const many = Array.from({ length: 600 }, (_, index) => `10.0.${index >> 8}.${index & 255}`);

let earlier;

beforeAll(async () => {
  earlier = await namespace();
  await earlier.put(netConfig(ips('10.0.0.5', '10.0.0.5')), vino({ name: 'Worker', rootDeviceName: 'vda' }));
  const policies = ['netconfig', 'vino-bmh'].flatMap((app) =>
    documentsIn(`${app}/controller`).filter(({ kind }) => kind.startsWith('ValidatingAdmissionPolicy')),
  );
  await suite.lab.kubectl(['apply', '-f', '-'], policies);
  for (const refused of [netConfig(ips('10.0.0.5', '10.0.0.5')), vino({ name: 'Worker' })])
    await earlier.eventually(() =>
      expect(suite.lab.kubectl(['create', '--dry-run=server', '-f', '-'], [refused])).rejects.toThrow(
        'denied',
      ),
    );
});

test.each([
  [
    'an IP address twice',
    netConfig(ips('10.0.0.5', '10.0.0.6', '10.0.0.5')),
    // CEL goes through a map in no fixed order.
    /IP address twice; see (h-0 on ctlplane, h-2|h-2 on ctlplane, h-0) on ctlplane$/,
  ],
  ['an IPv6 address in two spellings', netConfig(ips('fd00::a', 'FD00:0::A')), 'IP address twice'],
  ['one repeat among 600 addresses', netConfig(ips(...many, many[300])), 'h-300 on ctlplane'],
  ['a MAC in two notations', netConfig(macs('fa:16:3a:00:00:0a', 'FA16.3A00.000A')), 'MAC address twice'],
  ['a root device outside /dev', vino({ name: 'worker', rootDeviceName: 'vda' }), 'rootDeviceName'],
  [
    'a root device by its id',
    vino({ name: 'worker', rootDeviceName: '/dev/disk/by-id/x' }),
    'rootDeviceName',
  ],
  ["a set's name that no host can have", vino({ name: 'my_workers' }), "a set's name"],
])('the API server refuses %s', async (_what, object, cause) => {
  await expect((await namespace()).put(object)).rejects.toThrow(cause);
});

test('distinct addresses and valid names are stored', async () => {
  const ns = await namespace();
  await ns.put(netConfig(ips(...many)), netConfig(macs('fa:16:3a:00:00:0a', 'fa:16:3a:00:00:0b')));
  await ns.put(
    vino({ name: 'worker.a', rootDeviceName: '/dev/disk/by-path/pci-0' }, { name: 'b', rootDeviceName: '' }),
  );
  expect([await ns.names(NetConfig), await ns.names(Vino)]).toEqual([['a'], ['a']]);
});

test('an object that was stored with a fault can be edited and corrected, but gets no second fault', async () => {
  await earlier.put(netConfig(ips('10.0.0.5', '10.0.0.5', '10.0.0.7')));
  await expect(earlier.put(netConfig(ips('10.0.0.5', '10.0.0.5', '10.0.0.5')))).rejects.toThrow(
    'h-2 on ctlplane',
  );
  await earlier.put(netConfig(ips('10.0.0.5', '10.0.0.6')));
  await earlier.put(vino({ name: 'Worker', rootDeviceName: 'vda', count: 2 }));
  await earlier.put(vino({ name: 'worker', rootDeviceName: '/dev/vda' }));
});

test("a VMSet that was stored before its CRD's rules can be edited and corrected", async () => {
  const [crd] = documentsIn('crds/controlplane/osp-director.openstack.org_openstackvmsets');
  const withoutRules = JSON.parse(
    JSON.stringify(crd, (key, value) => (key === 'x-kubernetes-validations' ? undefined : value)),
  );
  const install = (version) => suite.lab.kubectl(['apply', '--server-side', '-f', '-'], [version]);
  const rootDisk = { diskSize: 1, baseImageVolumeName: 'base' };
  const vmSet = (spec, name = 'a') => ({
    apiVersion: VmSet.apiVersion,
    kind: VmSet.kind,
    metadata: { name },
    spec: {
      roleName: 'my_role',
      vmCount: 1,
      cores: 1,
      memory: 1,
      isTripleoRole: false,
      deploymentSSHSecret: 'keys',
      rootDisk,
      additionalDisks: [{ name: 'd'.repeat(55), diskSize: 1 }],
      ...spec,
    },
  });
  await install(withoutRules);
  await earlier.eventually(() => earlier.put(vmSet()));
  await install(crd);
  let tries = 0;
  await earlier.eventually(() =>
    expect(earlier.put(vmSet({}, `new-${tries++}`))).rejects.toThrow('spec.roleName'),
  );
  expect((await earlier.put(vmSet({ cores: 2 }))).spec.cores).toBe(2);
  expect((await earlier.put(vmSet({ roleName: 'Mine', additionalDisks: [] }))).spec.roleName).toBe('Mine');
});
