import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { complete, Node, Pod, Secret, secretData } from '@plinth/api-kubernetes';
import { BareMetalHost, METAL3_DETACHED } from '@plinth/api-machines';
import { AGENT_PORTS, Hypervisor, Vino } from '@plinth/api-vino';
import { NODE_ADDRESS, nodeCache } from '@plinth/lab-node';
import { eventually, FILES, LabHypervisor, REDFISH, run, RUNTIME, VINO } from './hypervisor';

// These tests run in order, on one Vino. libvirt, QEMU, dnsmasq, iPXE and sushy are real, and metal3 is simulated.

jest.setTimeout(600_000);

const PASSWORD = `p<ä>"$(ss)'-pw-1`;
const PLAIN = `http://${NODE_ADDRESS}:${AGENT_PORTS.http}`;
const DRIVE = '/Systems/bios-0/VirtualMedia/Cd';

const network = (fields = {}) => ({
  name: 'boot',
  subnet: '10.23.0.0/22',
  staticAllocationStart: '10.23.0.10',
  staticAllocationStop: '10.23.0.250',
  dhcpAllocationStart: '10.23.1.0',
  dhcpAllocationStop: '10.23.1.255',
  macPrefix: '52:54:00:23:00:00',
  ...fields,
});
const set = (name, fields = {}) => ({
  name,
  count: 1,
  memoryMiB: 256,
  diskGiB: 1,
  networkInterfaces: [{ name: 'eth0', network: 'boot' }],
  ...fields,
});
const BIOS = set('bios', {
  firmware: 'bios',
  enableVNC: false,
  diskDrives: [{ name: 'data', type: 'raw', options: { sizeGb: 2 } }],
});
const UEFI = set('uefi', { memoryMiB: 512, enableVNC: true });

let hv, guest;

const setSets = (...others) => hv.setSpec({ nodes: [BIOS, UEFI, ...others] });
const bridges = async () =>
  JSON.parse(await run('ip', '-json', 'address', 'show', 'type', 'bridge')).filter(({ ifname }) =>
    ifname?.startsWith('vino'),
  );
const insert = (Image) => hv.redfish('POST', `${DRIVE}/Actions/VirtualMedia.InsertMedia`, { Image });

function define(name, uuid) {
  const xml = `<domain type='qemu'><name>${name}</name>${uuid}<memory>65536</memory><os><type>hvm</type></os></domain>`;
  return hv.inLibvirt('sh', '-c', 'echo "$0" >/tmp/domain.xml; virsh define /tmp/domain.xml', xml);
}

async function replacePod(container) {
  const { metadata } = await hv.pod(container);
  await hv.client.delete(Pod, metadata);
  await eventually(async () => expect((await hv.pod(container)).metadata.uid).not.toBe(metadata.uid));
}

beforeAll(async () => {
  hv = await LabHypervisor.start();
});
afterAll(() => hv?.lab.stop());

test('a Vino with no template gets its bridge, VMs and hosts, and says so if the node has no KVM', async () => {
  const spec = {
    nodeSelector: { matchLabels: { hypervisor: 'true' } },
    bmcCredentials: { username: 'admin', password: PASSWORD },
    configuration: { cpuExclude: '0' },
    pxeBootImageHostPort: 8090,
    networks: [network()],
    nodes: [BIOS, UEFI],
  };
  await hv.client.create(Vino, complete(Vino, { metadata: VINO, spec }));
  const hasKvm = /\b(vmx|svm)\b/.test(readFileSync('/proc/cpuinfo', 'utf8')) && existsSync('/dev/kvm');
  await (hasKvm ? hv.ready() : hv.reports('False', 'node lab has no KVM', 'emulation'));
  await hv.setSpec({ accelerator: 'emulation' });
  await hv.ready();

  expect(await hv.domains()).toEqual(['bios-0', 'uefi-0']);
  expect(await bridges()).toMatchObject([
    {
      ifname: 'vino-boot',
      address: '52:54:00:23:00:00',
      addr_info: [{ local: '10.23.0.10', prefixlen: 22 }],
    },
  ]);
  expect([(await hv.host('bios-0')).spec, (await hv.host('uefi-0')).spec]).toMatchObject([
    { bootMode: 'legacy', bmc: { address: `redfish+${REDFISH}/redfish/v1/Systems/bios-0` } },
    { bootMode: 'UEFI' },
  ]);
});

test('only the root is open, TLS is verified by the CA of the Vino, and no port serves plain HTTP', async () => {
  const statusOf = async (path, login) => (await hv.redfish('GET', path, undefined, { login })).status;
  expect(await statusOf('/', '')).toBe(200);
  for (const login of ['', 'admin:wrong', `root:${PASSWORD}`])
    expect([await statusOf('/Systems', login), await statusOf('/Systems/none', login)]).toEqual([401, 401]);
  expect(await statusOf('/Systems/none', `admin:${PASSWORD}`)).toBe(404);
  expect(await hv.redfish('GET', '/Systems')).toMatchObject({ status: 200, 'Members@odata.count': 2 });
  await expect(hv.redfish('GET', '/', undefined, { origin: PLAIN })).rejects.toThrow('ECONNREFUSED');
});

test('the agent can neither write Nodes nor read Secrets, and no password is on the Node or the record', async () => {
  const as = `--as=system:serviceaccount:${RUNTIME}:vino-agent`;
  const may = (...what) =>
    hv.lab.kubectl(['auth', 'can-i', as, '-n', RUNTIME, ...what]).then(Boolean, () => false);
  const asked = [
    ['patch', 'nodes'],
    ['list', 'secrets'],
    ['get', 'secrets'],
    ['update', 'hypervisors'],
    ['watch', 'hypervisors'],
  ];
  expect(await Promise.all(asked.map((what) => may(...what)))).toEqual([false, false, false, false, true]);
  expect(JSON.stringify([await hv.client.get(Node, { name: 'lab' }), await hv.record()])).not.toContain(
    '-pw-1',
  );
});

test('sushy inserts a CD and boots from it once, and the guest has its disks and only the CPUs left to it', async () => {
  const ca = join(hv.lab.folder, 'ca.crt');
  writeFileSync(ca, await hv.vinoCa());
  const image = `${FILES}/ipxe.iso`;
  const sushy = [
    'env',
    '-i',
    `PATH=${process.env.PATH}`,
    `PYTHONPATH=${nodeCache().sushy}`,
    'LANG=C.UTF-8',
    'python3',
  ];
  let seen;
  const drive = async () =>
    (seen = await run(...sushy, 'test/vms/sushy-client.py', REDFISH, ca, 'admin', PASSWORD, 'bios-0', image));
  guest = await hv.guestAfter('bios-0', () => hv.printsAfter('bios-0', drive, /Booting from DVD\/CD/));
  expect(JSON.parse(seen)).toEqual({
    macs: [(await hv.host('bios-0')).spec.bootMACAddress],
    managerHasDrive: true,
    before: 'Off',
    override: ['Cd', 'Once', 'Legacy'],
    after: 'On',
    overrideAfter: 'Disabled',
    image,
  });
  expect(guest.address).toMatch(/^10\.23\.1\.(\d|1[0-5])$/);
  expect(await guest.run('cat /sys/block/vda/size /sys/block/vdb/size /sys/block/vdb/serial')).toBe(
    `${2 ** 21}\n${2 ** 22}\ndata`,
  );
  const qemu = await hv.inLibvirt('sh', '-c', 'cat /proc/$(cat /run/libvirt/qemu/bios-0.pid)/status');
  expect(qemu).toMatch(/^Cpus_allowed_list:\s+1(-\d+)?$/m);
  expect(qemu).toMatch(/^Uid:\s+64055\s/m);
});

test("an override for one boot does not outlast the guest's own reboot, and one set while it runs applies to the next [slow]", async () => {
  const firstDevice = async (change) =>
    (await hv.printsAfter('bios-0', change, /Booting from (Hard Disk|ROM|DVD)/))[1];
  await hv.bootFrom('bios-0', 'Pxe', 'Once');
  guest = await hv.guestAfter('bios-0', async () =>
    expect(await firstDevice(() => guest.send('reboot -f'))).toBe('ROM'),
  );
  expect((await hv.system('bios-0')).Boot.BootSourceOverrideEnabled).toBe('Disabled');

  await hv.bootFrom('bios-0', 'Pxe', 'Once');
  guest = await hv.guestAfter('bios-0', async () =>
    expect(await firstDevice(() => hv.reset('bios-0', 'ForceRestart'))).toBe('ROM'),
  );
  // The disk is empty, so the firmware goes on to the network.
  guest = await hv.guestAfter('bios-0', async () =>
    expect(await firstDevice(() => guest.send('reboot -f'))).toBe('Hard Disk'),
  );
});

test('a CD comes only over HTTP from another address than loopback, and within the limit', async () => {
  expect([await insert(`${FILES}/ipxe.iso`), await insert(`${FILES}/initrd`)]).toMatchObject([
    { status: 204 },
    { status: 409 },
  ]);
  expect(await hv.redfish('POST', `${DRIVE}/Actions/VirtualMedia.EjectMedia`, {})).toEqual({ status: 204 });
  for (const [url, cause] of [
    ['file:///etc/hostname', 'must start with http'],
    ['http://127.0.0.1:8090/ipxe.iso', 'loopback'],
    ['http://localhost:8090/ipxe.iso', 'loopback'],
    ['http://[::ffff:127.0.0.1]:8090/ipxe.iso', 'loopback'],
    [`${FILES}/to-loopback`, 'loopback'],
    [`${FILES}/huge`, 'larger than 16 GiB'],
    [`${FILES}/absent`, 'answered 404'],
  ])
    expect([url, await insert(url)]).toMatchObject([
      url,
      { status: 400, error: { message: expect.stringContaining(cause) } },
    ]);
  const drives = () => hv.inLibvirt('virsh', 'domblklist', 'bios-0');
  expect([await drives(), readdirSync('/var/lib/vino/vms/bios-0').join()].join()).not.toContain('media');
  expect(await insert(`${FILES}/ipxe.iso`)).toEqual({ status: 204 });
  expect(await drives()).toContain('media.iso');
});

test('a UEFI guest boots by iPXE, has VNC on loopback only, and stays off after a graceful shutdown [slow]', async () => {
  await hv.bootFrom('uefi-0', 'Pxe', 'Continuous');
  const uefi = await hv.guestAfter('uefi-0', () => hv.reset('uefi-0', 'On'));
  expect(await uefi.run('ls -d /sys/firmware/efi')).toBe('/sys/firmware/efi');
  expect(await run('ss', '-Hltn', 'sport = :5900')).toMatch(/^LISTEN .* 127\.0\.0\.1:5900 .*\n$/);
  const vnc = connect(5900, '127.0.0.1');
  vnc.write((await once(vnc, 'data'))[0]);
  // It offers one kind of security, which is the password.
  expect([...(await once(vnc, 'data'))[0]]).toEqual([1, 2]);
  vnc.destroy();
  await hv.reset('uefi-0', 'GracefulShutdown');
  await eventually(() =>
    expect(JSON.parse(readFileSync('/var/lib/vino/vms/uefi-0/state.json', 'utf8')).power).toBe('Off'),
  );
  expect((await hv.system('uefi-0')).PowerState).toBe('Off');
});

test("a boot mode that Redfish sets reaches the host's bootMode", async () => {
  for (const [BootSourceOverrideMode, bootMode] of [
    ['Legacy', 'legacy'],
    ['UEFI', 'UEFI'],
  ]) {
    await hv.redfish('PATCH', '/Systems/uefi-0', { Boot: { BootSourceOverrideMode } });
    await eventually(async () => expect((await hv.host('uefi-0')).spec.bootMode).toBe(bootMode));
  }
});

test('one more VM and one fewer cost another guest no ping, and the VM goes only after its host', () =>
  guest.answersThroughout(async () => {
    await setSets(set('extra'));
    await hv.ready();
    await hv.reset('extra-0', 'On');
    hv.metal3.hold(hv.hostRef('extra-0'));
    await setSets();
    await hv.reports('False', 'waiting for metal3');
    expect((await hv.system('extra-0')).PowerState).toBe('On');
    hv.metal3.resume(hv.hostRef('extra-0'));
    await hv.ready();
    expect([await hv.domains(), readdirSync('/var/lib/vino/vms')]).toEqual(
      Array(2).fill(['bios-0', 'uefi-0']),
    );
  }));

test('a new password fails no request, and the old one works until metal3 has taken the new one up', async () => {
  const secret = () =>
    hv.client.get(Secret, { namespace: RUNTIME, name: 'default-lab-lab-bios-0-credentials' });
  const validate = async () =>
    hv.metal3.validate(hv.hostRef('bios-0'), (await secret()).metadata.resourceVersion);
  const withOld = async () =>
    (await hv.redfish('GET', '/Systems', undefined, { login: `admin:${PASSWORD}` })).status;
  await validate();
  await eventually(async () => expect((await hv.host('bios-0')).status.goodCredentials).toBeDefined());
  const codes = new Set();
  let isDone = false;
  const polling = (async () => {
    while (!isDone) codes.add((await hv.system('bios-0')).status);
  })();
  await hv.setSpec({ bmcCredentials: { password: 'second-pw-2' } });
  await hv.reports('False', 'also accepts the earlier credentials');
  await eventually(async () =>
    expect(await hv.secret('default-lab-lab-bios-0-credentials', 'password')).toBe('second-pw-2'),
  );
  expect(await withOld()).toBe(200);
  await validate();
  await hv.ready();
  isDone = true;
  await polling;
  expect([await withOld(), [...codes]]).toEqual([401, [200]]);
});

test('a killed agent, a deleted record and a label that is taken off stop no VM, and delete nothing', () =>
  guest.answersThroughout(async () => {
    const before = (await hv.record()).status.vms;
    const libvirt = (await hv.pod('libvirt')).metadata.uid;
    await hv.bootFrom('bios-0', 'Pxe', 'Continuous');
    await hv.kill('agent');
    await hv.client.delete(Hypervisor, { namespace: RUNTIME, name: 'lab' });
    await hv.client.mergePatch(BareMetalHost, hv.hostRef('bios-0'), {
      spec: { image: { url: 'http://images.invalid/os', checksum: 'x' } },
    });
    await eventually(async () => expect((await hv.record()).status.vms).toEqual(before));
    await hv.ready();
    await hv.labelNode(null);
    await hv.reports('False', 'no longer selected');
    expect(await hv.system('bios-0')).toMatchObject({
      PowerState: 'On',
      Boot: { BootSourceOverrideTarget: 'Pxe' },
    });
    await hv.labelNode('true');
    await hv.ready();
    expect((await hv.pod('libvirt')).metadata.uid).toBe(libvirt);
  }));

test("after libvirt's pod and the bridge are lost, as in a reboot, the VM that was on is on again with its disk", async () => {
  // The guest sends no flush, so this is still in QEMU's cache.
  await guest.run('echo kept >/dev/vda');
  guest = await hv.guestAfter('bios-0', async () => {
    await run('ip', 'link', 'delete', 'vino-boot');
    await Promise.all([replacePod('libvirt'), replacePod('agent')]);
  });
  expect(await guest.run('head -c 4 /dev/vda')).toBe('kept');
  await hv.ready();
  expect((await hv.system('uefi-0')).PowerState).toBe('Off');
});

test("after SIGKILL to libvirt's pod and the agent, the VM is on again with its disk, even while an edit is refused [slow]", async () => {
  await guest.run('echo safe | dd of=/dev/vda conv=fsync');
  await hv.setSpec({ configuration: { cpuExclude: '0-1023' } });
  await hv.reports('False', 'cpuExclude leaves none');
  guest = await hv.guestAfter('bios-0', async () => {
    await hv.killAndReplaceAgent();
    await hv.kill('libvirt');
  });
  expect(await guest.run('head -c 4 /dev/vda')).toBe('safe');
  await hv.setSpec({ configuration: { cpuExclude: '0' } });
  await hv.ready();
});

test('a smaller disk is not applied, and the status says so', async () => {
  await hv.setSpec({ nodes: [{ ...BIOS, diskDrives: [{ name: 'data', options: { sizeGb: 1 } }] }, UEFI] });
  await hv.reports('True', 'VM bios-0 on node lab keeps its earlier hardware');
  expect((await hv.record()).status.vms[0].disks[1]).toMatchObject({ sizeGiB: 2, format: 'raw' });
  await setSets();
  await hv.ready();
});

test('a lost disk is named, and is made again only when an empty file asks for that', async () => {
  const disk = '/var/lib/vino/vms/uefi-0/root.disk';
  rmSync(disk);
  const reset = '/Systems/uefi-0/Actions/ComputerSystem.Reset';
  expect((await hv.redfish('POST', reset, { ResetType: 'On' })).status).toBe(500);
  await hv.reports('False', `the disk ${disk} of VM uefi-0 on node lab is gone`);
  expect(existsSync(disk)).toBe(false);
  writeFileSync(disk, '');
  await hv.ready();
  expect(readFileSync(disk).subarray(0, 3).toString()).toBe('QFI');
});

test("the node's own interface, its subnet and too much memory are refused, and a free interface is joined", () =>
  guest.answersThroughout(async () => {
    await hv.setSpec({ networks: [network({ physicalInterface: 'lab0' })] });
    await hv.reports('False', 'physicalInterface lab0 has the default route of node lab');
    const clash = {
      name: 'clash',
      subnet: '10.99.0.0/24',
      staticAllocationStart: '10.99.0.50',
      staticAllocationStop: '10.99.0.60',
    };
    await hv.setSpec({ networks: [network(), clash] });
    await hv.reports('False', 'lab0 on node lab has 10.99.0.1/24');
    await run('ip', 'link', 'add', 'spare0', 'type', 'veth', 'peer', 'name', 'spare1');
    await hv.setSpec({ networks: [network({ physicalInterface: 'spare0' })] });
    await setSets(set('huge', { memoryMiB: 2 ** 30 }));
    await hv.reports('False', `VM huge-0 needs ${2 ** 30} MiB of memory`, '768 for other VMs');
    expect(await hv.host('huge-0')).toBeUndefined();
    await setSets();
    await hv.ready();
    expect(await run('ip', '-oneline', 'link', 'show', 'spare0')).toContain('master vino-boot');
  }));

test('a domain that someone else made is left alone', async () => {
  await define('theirs-0', '');
  const theirs = await hv.inLibvirt('virsh', 'dumpxml', 'theirs-0');
  await setSets(set('theirs'));
  await hv.reports('False', 'has a domain theirs-0 that the agent did not make');
  expect((await hv.system('theirs-0')).status).toBe(404);
  await setSets();
  await hv.ready();
  expect(await hv.inLibvirt('virsh', 'dumpxml', 'theirs-0')).toBe(theirs);
});

test("a VM that the original's builder left is adopted, with its disk and BIOS [slow]", async () => {
  await define('old-0', `<uuid>${createHash('md5').update('old-0').digest('hex')}</uuid>`);
  const disk = '/var/lib/libvirt/vino-pool/old-0';
  const inAgent = async (...command) =>
    hv.lab.kubectl(['exec', '-n', RUNTIME, (await hv.pod('agent')).metadata.name, '--', ...command]);
  await inAgent('qemu-img', 'create', '-f', 'qcow2', disk, '3G');
  await inAgent('qemu-io', '-c', 'write -P 120 0 4', disk);
  await setSets(set('old'));
  await hv.ready();
  expect((await hv.host('old-0')).spec.bootMode).toBe('legacy');
  const old = await hv.guestAfter('old-0', () => hv.reset('old-0', 'On'));
  expect(await old.run('head -c 4 /dev/vda; cat /sys/block/vda/size')).toBe(`xxxx${3 * 2 ** 21}`);
  await hv.reset('old-0', 'ForceOff');
});

test('a host that has an HTTP address is served there, alone, until it is detached', async () => {
  const plain = async (vm) =>
    (await hv.redfish('GET', `/Systems/${vm}`, undefined, { origin: PLAIN })).status;
  const address = `redfish+${PLAIN}/redfish/v1/Systems/uefi-0`;
  const patch = (change) => hv.client.mergePatch(BareMetalHost, hv.hostRef('uefi-0'), change);
  const becomes = (operationalStatus) =>
    eventually(async () => expect((await hv.host('uefi-0')).status).toMatchObject({ operationalStatus }));
  const pause = (value) =>
    hv.client.mergePatch(Vino, hv.vino, { metadata: { annotations: { 'plinth.internal/paused': value } } });
  // metal3 takes another address only for a host that is detached, which the app would move straight back.
  await pause('true');
  await patch({ metadata: { annotations: { [METAL3_DETACHED]: '' } } });
  await becomes('detached');
  await patch({ metadata: { annotations: { [METAL3_DETACHED]: null } }, spec: { bmc: { address } } });
  await becomes('OK');
  await pause(null);
  await hv.reports('True', 'keep their redfish+http addresses');
  expect([await plain('uefi-0'), await plain('bios-0')]).toEqual([200, 404]);
  await patch({ metadata: { annotations: { [METAL3_DETACHED]: '' } } });
  await eventually(() => expect(plain('uefi-0')).rejects.toThrow('ECONNREFUSED'));
  expect((await hv.host('uefi-0')).spec.bmc.address).toBe(`redfish+${REDFISH}/redfish/v1/Systems/uefi-0`);
});

test("the user's own certificate is served once its Secret exists", async () => {
  const [key, cert] = ['own.key', 'own.crt'].map((name) => join(hv.lab.folder, name));
  await run(
    'openssl',
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-subj',
    '/CN=own',
    '-addext',
    `subjectAltName=IP:${NODE_ADDRESS}`,
    '-keyout',
    key,
    '-out',
    cert,
  );
  await hv.setSpec({ redfish: { tlsSecret: 'own' } });
  await hv.reports('False', 'no tls.crt and tls.key from Secret own');
  const ca = readFileSync(cert, 'utf8');
  const data = secretData({ 'tls.crt': ca, 'tls.key': readFileSync(key, 'utf8') });
  await hv.client.create(Secret, complete(Secret, { metadata: { namespace: RUNTIME, name: 'own' }, data }));
  await hv.ready();
  expect((await hv.redfish('GET', '/Systems', undefined, { ca })).status).toBe(200);
  const metrics = await (await fetch(`http://${NODE_ADDRESS}:${AGENT_PORTS.probes}/metrics`)).text();
  expect(metrics).toContain('plinth_vino_agent_vms{power="on"} 1\n');
});

test("deleting the Vino leaves no disk, domain or bridge of its own, and keeps the other's domain", async () => {
  await hv.deleteVino();
  expect({
    ...(await hv.leftovers()),
    adopted: readdirSync('/var/lib/libvirt/vino-pool'),
    record: await hv.record(),
    labels: Object.keys((await hv.client.get(Node, { name: 'lab' })).metadata.labels).filter((key) =>
      key.includes('vino'),
    ),
  }).toEqual({ vms: [], adopted: [], domains: ['theirs-0.xml'], bridges: [], record: undefined, labels: [] });
});
