import { vncPasswordOf } from '@plinth/api-vino';
import { textOf } from '@plinth/conditions';
import { bootOrderOf } from './boot';
import { capacityProblem } from './capacity';
import { definitionXml, domainXml } from './domain';
import { urlFault } from './media';
import { platformOf } from './platform';
import { disksOf } from './state';
import { builderUuidOf, claimOf, grownFilesOf, lostDiskProblem, nextStateOf, wasSwitchedOff } from './vm';

const disk = (fields = {}) => ({ name: 'root', sizeGiB: 10, format: 'qcow2', sparse: true, ...fields });
const spec = (fields = {}) => ({
  name: 'worker-0',
  cpus: 1,
  memoryMiB: 1024,
  firmware: 'uefi',
  disks: [disk()],
  interfaces: [{ mac: '02:00:00:00:00:01', bridge: 'br', boot: true }],
  ...fields,
});
const CONTEXT = { vino: 'ns/v', node: 'n', newUuid: 'new' };
const PLATFORM = { accelerator: 'kvm', cpus: [2, 3] };
const NODE = {
  name: 'n',
  onlineCpus: [0, 1, 2, 3],
  hasKvm: true,
  memoryMiB: 4096,
  diskGiB: 100,
  freeDiskGiB: 30,
};
const state = nextStateOf(spec(), {}, CONTEXT).value;

describe('a VM of the record', () => {
  test.each([
    [{ uuid: 'theirs' }, 'that the agent did not make'],
    [{ state, uuid: 'theirs' }, 'that the agent did not make'],
    [{ builder: { firmware: 'bios' }, uuid: 'theirs' }, 'that the agent did not make'],
    [{ uuid: builderUuidOf('worker-0') }, 'that the agent did not make'],
    [{ state: { ...state, vino: 'ns/other' } }, 'that Vino ns/other left'],
  ])('is refused where the node has %j', (found, cause) => {
    expect(textOf(nextStateOf(spec(), found, CONTEXT).problem)).toContain(cause);
  });

  test("takes over the builder's disk, UUID and firmware, and keeps that firmware until the record's changes", () => {
    const adopted = nextStateOf(
      spec({ disks: [disk({ format: 'raw' })] }),
      { builder: { firmware: 'bios' } },
      CONTEXT,
    ).value;
    expect(adopted).toMatchObject({
      uuid: expect.stringMatching(/^\w{8}(-\w{4}){3}-\w{12}$/),
      firmware: 'bios',
    });
    expect(disksOf(adopted)).toMatchObject([
      { file: '/var/lib/libvirt/vino-pool/worker-0', format: 'qcow2' },
    ]);
    const after = (before, firmware) => nextStateOf(spec({ firmware }), { state: before }, CONTEXT).value;
    expect([after(adopted, 'uefi').firmware, after(after(adopted, 'bios'), 'uefi').firmware]).toEqual([
      'bios',
      'uefi',
    ]);
  });

  test('never has a disk shrunk or converted', () => {
    const next = (fields) =>
      nextStateOf(spec({ disks: [disk(fields)] }), { state }, CONTEXT).value.spec.disks;
    expect([next({ sizeGiB: 1, format: 'raw' }), next({ sizeGiB: 11 })]).toEqual([
      [disk()],
      [disk({ sizeGiB: 11 })],
    ]);
  });

  const withDisks = (before, ...disks) => nextStateOf(spec({ disks }), { state: before }, CONTEXT).value;

  test('can take a larger disk back until it has started with it', () => {
    const larger = withDisks(state, disk({ sizeGiB: 240 }));
    const started = { ...larger, files: grownFilesOf(larger) };
    expect([larger, started].map((before) => withDisks(before, disk()).spec.disks[0].sizeGiB)).toEqual([
      10, 240,
    ]);
  });

  test('is charged for the file of a drive that it has lost, and gets that file back in its own format', () => {
    const raw = disk({ name: 'data', format: 'raw' });
    const without = withDisks(withDisks(state, disk(), raw), disk());
    expect([without.spec.disks, claimOf(without).disks]).toEqual([[disk()], [disk(), raw]]);
    expect(withDisks(without, disk(), disk({ name: 'data' })).spec.disks).toEqual([disk(), raw]);
  });

  test('keeps the disks of a state that has no list of files', () => {
    expect(withDisks({ ...state, files: undefined }, disk({ sizeGiB: 1, format: 'raw' })).files).toEqual([
      disk(),
    ]);
  });
});

describe('a node', () => {
  const others = [spec({ memoryMiB: 2048, disks: [disk({ sizeGiB: 50 })] })];

  test.each([
    [{ cpus: 3 }, 'needs 3 CPUs, and node n has 2 for VMs'],
    [{ memoryMiB: 1025 }, 'needs 1025 MiB of memory, and node n has 1024 left of its 4096'],
    [{ disks: [disk({ sizeGiB: 51 })] }, 'needs 51 GiB of disks, and node n has 50 left of its 100'],
    [
      { disks: [disk({ sizeGiB: 31, sparse: false })] },
      'needs 31 GiB for disks that are not sparse, and node n has 30 free',
    ],
  ])('refuses %j with the numbers, unless the VM already has that', (fields, cause) => {
    expect(textOf(capacityProblem(spec(fields), undefined, others, NODE, PLATFORM))).toContain(cause);
    expect(capacityProblem(spec(fields), spec(fields), others, NODE, PLATFORM)).toBeUndefined();
  });

  test('holds a VM that fits exactly', () => {
    expect(
      capacityProblem(spec({ cpus: 2, disks: [disk({ sizeGiB: 50 })] }), undefined, others, NODE, PLATFORM),
    ).toBeUndefined();
  });

  test('says that it lacks KVM, or that no CPU is left', () => {
    const outcome = (accelerator, excludedCpus, hasKvm) =>
      platformOf({ accelerator, excludedCpus }, { ...NODE, hasKvm });
    expect(outcome('kvm', [], false).problem.reason).toBe('KVMUnavailable');
    expect(outcome('kvm', [0, 1, 2, 3], true).problem.cause).toContain('none of the 4 CPUs');
    expect(outcome('emulation', [0, 1, 9], false).value).toEqual({ accelerator: 'emulation', cpus: [2, 3] });
  });
});

describe('the domain', () => {
  test('uses KVM, the host processor and the CPUs that are left', () => {
    expect(domainXml(state, PLATFORM)).toMatchSnapshot();
  });

  test('has the VNC password as text, and its stored definition has none', () => {
    const withVnc = { ...state, spec: spec({ vnc: true }) };
    expect(domainXml(withVnc, PLATFORM, vncPasswordOf(`"><a\n&'xyz`))).toContain(
      'passwd="&quot;&gt;&lt;a&amp;&apos;xy"',
    );
    expect(definitionXml(withVnc, PLATFORM)).not.toContain('graphics');
  });

  test.each([
    ['Cd', 'Continuous', ['ua-cd', 'ua-root', 'ua-boot-nic']],
    ['Pxe', 'Once', ['ua-boot-nic', 'ua-root', 'ua-cd']],
    ['Pxe', 'Disabled', ['ua-root', 'ua-boot-nic', 'ua-cd']],
  ])('with the override %s, %s boots from %j', (target, enabled, order) => {
    expect(bootOrderOf({ ...state, boot: { target, enabled } })).toEqual(order);
  });
});

test.each([
  ['shutdown', false, true],
  ['destroyed', true, true],
  ['shutdown', true, false],
  ['crashed', false, false],
  ['unknown', false, false],
])('a VM that is off for the reason %s, signalled %s, stays off: %s', (reason, wasSignalled, staysOff) => {
  expect(wasSwitchedOff(reason, wasSignalled)).toBe(staysOff);
});

test('media come only from an http or https URL without a login', () => {
  const urls = ['file:///x', 'nfs://a/b', '/x', 'http://user:pw@a/b', `http://a/${'x'.repeat(2048)}`];
  expect([...urls, 'https://a/b'].filter(urlFault)).toEqual(urls);
});

test('a missing disk counts as lost only if it was once made', () => {
  const grown = { ...state, spec: spec({ disks: [disk(), disk({ name: 'data' })] }), madeDisks: ['root'] };
  const without = (name) => lostDiskProblem(grown, (file) => !file.endsWith(`${name}.disk`), 'n')?.cause;
  expect([without('root'), without('data')]).toEqual([
    'the disk /var/lib/vino/vms/worker-0/root.disk of VM worker-0 on node n is gone',
    undefined,
  ]);
});
