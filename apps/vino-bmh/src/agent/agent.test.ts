import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { textOf } from '@plinth/conditions';
import { network, port, set } from '../../test/fixtures';
import { given, problemsOf, recorded, written } from '../../test/plans';
import { authorityOf, newAuthority, nodeCertificate, renewalTimeOf } from './certificates';
import { flavorsIn } from './flavors';

const withAgent = (spec) =>
  given(spec, {
    daemonSetTemplate: undefined,
    agentImages: { metadata: { name: 'images' }, data: { agent: 'a', libvirt: 'l' } },
  });
const withSet = (fields) => ({ nodes: [set(fields)] });
const withNetworks = (...networks) => ({ networks });
const recordOf = (spec) => written(recorded(withAgent(spec)), 'Hypervisor')[0].spec;

describe('a spec that the agent cannot follow', () => {
  test.each([
    [{ configuration: { cpuExclude: '0..3' } }, 'cpuExclude: it must be a list'],
    [{ configuration: { cpuExclude: '3-1' } }, 'cpuExclude: it must be a list'],
    [{ pxeBootImageHost: 'a,b' }, 'pxeBootImageHost: it must be a host name'],
    [{ pxeBootImagePath: '/x\n--y' }, 'pxeBootImagePath: it must start'],
    [{ pxeBootImageHostPort: 70_000 }, 'pxeBootImageHostPort: it must be a port'],
    [{ pxeBootImagePath: 'boot.ipxe' }, 'pxeBootImagePath: it must start'],
    [{ bmcCredentials: { username: 'admin', password: ' ' } }, 'it is empty'],
    [
      { ...withSet({ enableVNC: true }), bmcCredentials: { username: 'admin', password: 'пароль-секрет1' } },
      'eight ASCII',
    ],
    [withSet({ diskDrives: [{ name: 'root', tpye: 'raw' }] }), '"tpye" is unknown'],
    [withSet({ diskDrives: { name: 'root', options: { sizeGB: 200 } } }), '"sizeGB" is unknown'],
    [withSet({ diskGiB: 20, diskDrives: { name: 'root', options: { sizeGb: 200 } } }), 'keep one of the two'],
    [{ redfish: { tlsSecret: 'Not A Name' } }, 'is not the name of a Secret'],
    [withNetworks(network(0, { bridgeName: 'much-too-long-a-name' })), 'must have 1 to 15'],
    [withNetworks(network(0, { physicalInterface: '-all' })), 'must have 1 to 15'],
    [
      withNetworks(
        network(0, { physicalInterface: 'e0' }),
        network(1, { name: 'b', physicalInterface: 'e0' }),
      ),
      'joins e0',
    ],
    [
      withNetworks(network(0, { bridgeName: 'a' }), network(0, { name: 'b', bridgeName: 'b' })),
      'on another bridge',
    ],
    [withSet({ diskDrives: [{ name: '../x', options: { sizeGb: 1 } }] }), 'the name "../x"'],
    [withSet({ diskDrives: [{ name: 'data' }] }), 'needs options.sizeGb'],
    [withSet({ diskDrives: [{ name: 'root', type: 'vmdk' }] }), 'must be qcow2 or raw'],
    [withSet({ diskDrives: [{ name: 'root' }, { name: 'root' }] }), 'two drives'],
  ])('%j is refused before any write', (spec, cause) => {
    expect([problemsOf(withAgent(spec)), written(withAgent(spec), 'IPPool')]).toEqual([
      [expect.stringContaining(cause)],
      [],
    ]);
    expect(problemsOf(given(spec))).toEqual([]);
  });
});

test('a Vino that left its selector to a template does not move to the agent on every node', () => {
  const inputs = withAgent({});
  const pod = { metadata: {}, spec: { nodeSelector: { role: 'vms' } } };
  inputs.vino.metadata.annotations = { 'plinth.internal/agent': 'true' };
  inputs.daemonSets.set('ns-v', { metadata: { name: 'ns-v' }, spec: { template: pod } });
  expect(problemsOf(inputs)).toEqual([expect.stringContaining('copy that to spec.nodeSelector')]);
});

describe('a host that metal3 would refuse', () => {
  test.each([
    [{ networkInterfaces: [] }, 'without a boot MAC'],
    [{ rootDeviceName: 'vda' }, 'and not "vda"'],
    [{ rootDeviceName: '/dev/disk/by-id/x' }, 'and not "/dev/disk/by-id/x"'],
  ])('is not written for %j, and neither are its Secrets', (fields, cause) => {
    const inputs = recorded(given(withSet(fields)));
    expect(problemsOf(inputs)).toEqual([expect.stringContaining(cause)]);
    expect(
      [...written(inputs, 'BareMetalHost'), ...written(inputs, 'Secret')].map(
        ({ metadata }) => metadata.name,
      ),
    ).toEqual(['ns-v-credentials']);
  });
});

describe('the record', () => {
  test("has the node's bridge, DHCP slice and boot script, and each VM's hardware", () => {
    const drives = [
      { name: 'data', type: 'raw', path: '/etc/shadow', options: { sizeGb: 5, sparse: false } },
    ];
    expect(
      recordOf({
        configuration: { cpuExclude: '0-3, ^2' },
        networks: [network(0, { dns_servers: ['10.0.0.2', 'fd00::2'], physicalInterface: 'eno2' })],
        nodes: [set({ diskDrives: drives, networkInterfaces: [{ ...port(), mtu: 9000 }] })],
      }),
    ).toMatchObject({
      accelerator: 'kvm',
      excludedCpus: [0, 1, 3],
      bootUrl: 'http://192.0.2.1:80/dualboot.ipxe',
      bridges: [
        {
          name: 'vino-net',
          addresses: ['10.0.0.10/16'],
          dhcp: [{ start: '10.0.4.0', stop: '10.0.4.15', netmask: '255.255.0.0', dnsServers: ['10.0.0.2'] }],
          mtu: 9000,
          uplink: 'eno2',
        },
      ],
      vms: [
        {
          name: 'worker-0',
          disks: [
            { name: 'root', sizeGiB: 20, format: 'qcow2', sparse: true },
            { name: 'data', sizeGiB: 5, format: 'raw', sparse: false },
          ],
          interfaces: [{ mac: '52:54:00:00:00:01', bridge: 'vino-net', boot: true }],
        },
      ],
    });
  });

  test('has the credentials as metal3 sends them, without white space around', () => {
    const hashesOf = (username, password) => recordOf({ bmcCredentials: { username, password } }).credentials;
    expect(hashesOf('admin ', 'secret\n')).toEqual(hashesOf('admin', 'secret'));
  });

  test('puts two subnets on a bridge that both name, and shortens a long default name', () => {
    const networks = [
      network(0, { bridgeName: 'br' }),
      network(1, { name: 'b', bridgeName: 'br' }),
      network(2, { name: 'provisioning' }),
    ];
    expect(recordOf({ networks }).bridges).toMatchObject([
      { name: 'br', addresses: ['10.0.0.10/16', '10.1.0.10/16'] },
      { name: expect.stringMatching(/^vino-[0-9a-f]{10}$/) },
    ]);
  });
});

describe('vino-flavors', () => {
  const read = (text) =>
    flavorsIn({ kind: 'ConfigMap', metadata: { name: 'vino-flavors' }, data: { 'flavors.yaml': text } });

  test.each(['\n', '\r\n', '\r'])('is read with the line end %j, and with quoted numbers', (end) => {
    const text = ['\ufeffflavors:', '  worker:', '    vcpus: "2"', '    memory: 4', ''].join(end);
    expect([...read(text).value]).toEqual([['worker', { cpus: 2, memoryMiB: 4096 }]]);
  });

  test.each([
    ['flavors: [', 'not valid YAML'],
    ['worker: {}', 'no map "flavors"'],
    ['flavors: {worker: {memory: 4Gi}}', 'flavors.worker.memory is not a positive number'],
    ['flavors: {worker: {vcpus: yes}}', 'vcpus is not'],
    ['flavors: {worker: {vcpus: 300}}', 'from 1 to 255'],
    ['flavors: {worker: {memory: 0.1}}', 'memory is not'],
    ['flavors: {worker: {vcpu: 8}}', 'vcpu is unknown'],
    ['flavors: {worker: {rootsize: 8}}', 'rootsize is unknown'],
  ])('%s is refused', (text, cause) => expect(textOf(read(text).problem)).toContain(cause));
});

describe("a node's certificate", () => {
  const pair = () =>
    generateKeyPairSync('rsa', {
      modulusLength: 1024,
      publicKeyEncoding: { type: 'spki', format: 'pem' },
      privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
    });
  const now = new Date('2030-01-01T12:00:00Z');
  const [authority, other] = [pair(), pair()].map(({ privateKey }) => newAuthority(privateKey, 'id', now));
  const request = { publicKey: pair().publicKey, address: 'fd00::5', now };
  const first = nodeCertificate(undefined, authority, request);

  test('is the same for the same inputs, and is kept until its renewal is due', () => {
    const due = renewalTimeOf(first);
    expect(new X509Certificate(first).checkIP('fd00::5')).toBe('fd00::5');
    expect(nodeCertificate(undefined, authority, request)).toBe(first);
    expect(nodeCertificate(first, authority, { ...request, now: new Date(due - 1) })).toBe(first);
    expect(renewalTimeOf(nodeCertificate(first, authority, { ...request, now: due })) > due).toBe(true);
  });

  test('is replaced for another address, key or CA', () => {
    const others = [
      nodeCertificate(first, authority, { ...request, address: '192.0.2.1' }),
      nodeCertificate(first, authority, { ...request, publicKey: pair().publicKey }),
      nodeCertificate(first, other, request),
    ];
    expect(new Set([first, undefined, ...others]).size).toBe(5);
  });

  test('is not made for a key that is no key, or by a CA with the wrong key', () => {
    expect(nodeCertificate(undefined, authority, { ...request, publicKey: 'x' })).toBeUndefined();
    expect([
      authorityOf(authority.certificate, other.key),
      authorityOf(other.certificate, other.key),
    ]).toEqual([undefined, other]);
  });
});
