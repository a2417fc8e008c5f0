import { readFileSync } from 'node:fs';
import { BaremetalSet, ProvisionServer } from '@plinth/api-director';
import { complete, Namespace } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { isReady } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { IRONIC_FILES, IRONIC_URL, trustBmcCa } from '@plinth/lab-node';
import {
  labBaremetalSet,
  labVino,
  NAMESPACE,
  prepareProvisioning,
  startProvisioningLab,
} from '@plinth/lab-start';
import { Guest, LabHypervisor, RUNTIME } from './hypervisor';

// The tests of each `describe` run in order. Plinth's chart and images, libvirt, QEMU, Ironic and its agent are real.
// baremetal-operator is simulated.

jest.setTimeout(1_800_000);

const SET = { namespace: NAMESPACE, name: 'compute' };
const NOTHING = { vms: [], domains: [], bridges: [] };

let lab, hv, operator, ssh;

const patiently = (check) => until(check, { timeoutMs: 900_000, intervalMs: 500 });
const apply = (manifest, spec) =>
  lab.kubectl(['apply', '-f', '-'], [{ ...manifest, spec: { ...manifest.spec, ...spec } }]);
const applyVino = (spec, ...sets) => {
  const vino = labVino();
  return apply(vino, { ...spec, nodes: sets.map((set) => ({ ...vino.spec.nodes[0], ...set })) });
};
const ironicNodes = async () =>
  (
    await (
      await fetch(`${IRONIC_URL}/v1/nodes`, { headers: { 'x-openstack-ironic-api-version': '1.89' } })
    ).json()
  ).nodes;

const hostIs = (vm, state, more = {}) =>
  patiently(async () => {
    const host = await hv.host(vm);
    expect(host.status).toMatchObject({ provisioning: { state }, ...more });
    return host;
  });

const setIsReady = () =>
  patiently(async () => {
    const set = await lab.client.get(BaremetalSet, SET);
    expect([isReady(set), set.status]).toEqual([true, expect.anything()]);
    return set.status.baremetalHosts;
  });

/** Whether the disk of a VM that is off has a GPT. */
async function isPartitioned(vm) {
  const { metadata } = await hv.pod('agent');
  const read = ['qemu-io', '--read-only', '-c', 'read -v 512 8', `/var/lib/vino/vms/${vm}/root.disk`];
  return (await lab.kubectl(['exec', '-n', RUNTIME, metadata.name, '--', ...read])).includes('EFI.PART');
}

describe('with Ironic [slow]', () => {
  beforeAll(async () => {
    lab = await startProvisioningLab();
    ({ operator, ssh } = await prepareProvisioning(lab));
    hv = new LabHypervisor(lab, { namespace: NAMESPACE, name: 'lab' });
  });
  afterAll(() => lab?.stop());

  describe('a Debian host that boots by iPXE with UEFI', () => {
    const VERIFIED = { redfish: { verifyCertificate: true } };
    let address;

    const answers = (command) => patiently(() => ssh.run(address, command));
    const setOnline = async (online) => {
      await lab.client.mergePatch(BareMetalHost, hv.hostRef('worker-0'), { spec: { online } });
      await hostIs('worker-0', 'provisioned', { poweredOn: online });
    };

    test("is not ready while Ironic lacks the Vino's CA, and is inspected once Ironic has it", async () => {
      await applyVino(VERIFIED, {});
      await hv.reports('False', 'registration error', 'certificate verify failed');
      trustBmcCa(lab, await hv.vinoCa());
      const { spec, status } = await hostIs('worker-0', 'available', { poweredOn: false });
      expect(status.hardware).toMatchObject({
        cpu: { count: 2 },
        ramMebibytes: 4096,
        nics: [{ mac: spec.bootMACAddress }],
        storage: [{ name: '/dev/vda', sizeBytes: 20 * 2 ** 30 }],
      });
      await hv.ready();
      operator.errors.length = 0;
    });

    test("is provisioned from a provision server, and answers SSH at its address on a NIC that takes the set's name", async () => {
      const labels = { 'pod-security.kubernetes.io/enforce': 'privileged' };
      await lab.client.mergePatch(Namespace, { name: NAMESPACE }, { metadata: { labels } });
      const spec = {
        baseImageUrl: `${IRONIC_FILES}/debian/disk.qcow2`,
        interface: 'provisioning',
        port: 6190,
      };
      await lab.client.create(
        ProvisionServer,
        complete(ProvisionServer, { metadata: { ...SET, name: 'images' }, spec }),
      );
      await apply(labBaremetalSet(), { provisionServerName: 'images', baseImageUrl: undefined });
      const { ctlplane } = (await setIsReady())['compute-0'].ipaddresses;
      [address] = ctlplane.split('/');

      expect((await hv.host('worker-0')).spec.image).toMatchObject({
        url: expect.stringContaining(':6190/'),
        checksumType: 'sha256',
      });
      expect(await answers('cloud-init status --wait')).toContain('status: done');
      expect((await ssh.run(address, 'hostname; ls -d /sys/firmware/efi; sudo whoami')).split('\n')).toEqual([
        'compute-0',
        '/sys/firmware/efi',
        'root',
      ]);
      expect(await ssh.run(address, 'ip -oneline -4 address show eth0')).toContain(ctlplane);
      expect(await ssh.run(address, 'sudo dmesg | grep renamed')).toContain('eth0: renamed from enp');
      expect(operator.errors).toEqual([]);
    });

    test('answers every ping while another VM is added, inspected and removed', () =>
      new Guest(address).answersThroughout(async () => {
        await applyVino(VERIFIED, { count: 2 });
        await hostIs('worker-1', 'available');
        await applyVino(VERIFIED, { count: 1 });
        await patiently(async () => expect((await hv.leftovers()).vms).toEqual(['worker-0']));
        await hv.ready();
        expect([await hv.domains(), (await ironicNodes()).length, operator.errors]).toEqual([
          ['worker-0'],
          1,
          [],
        ]);
      }));

    test('is switched off and on by Ironic after a new password, and keeps its files', async () => {
      const statusWith = async (password) =>
        (await hv.redfish('GET', '/Systems', undefined, { login: `admin:${password}` })).status;
      await ssh.run(address, 'echo kept >note');
      await hv.setSpec({ bmcCredentials: { password: 'second-pw-2' } });
      await hv.ready();
      expect([await statusWith('example-only'), await statusWith('second-pw-2')]).toEqual([401, 200]);
      await setOnline(false);
      expect(await isPartitioned('worker-0')).toBe(true);
      await setOnline(true);
      expect([await answers('cat note'), operator.errors]).toEqual(['kept', []]);
    });

    test('is wiped when its set is deleted, and leaves no domain, disk or bridge when its Vino is', async () => {
      await lab.client.delete(BaremetalSet, SET);
      const { spec } = await hostIs('worker-0', 'available', { poweredOn: false });
      expect([spec.consumerRef, await isPartitioned('worker-0')]).toEqual([undefined, false]);
      await hv.deleteVino();
      expect([await hv.leftovers(), await ironicNodes(), operator.errors]).toEqual([NOTHING, [], []]);
    });
  });

  describe('a BIOS and a UEFI host that boot from virtual media, with the agent killed at each change of state', () => {
    const VMS = ['bios-0', 'uefi-0'];
    const IMAGE = `${IRONIC_FILES}/busybox/disk.qcow2`;
    const killedAt = [];

    /** Kills the agent whenever a host reaches another state in metal3 or in Ironic, until `work` is done. */
    async function whileKilling(work) {
      let isDone = false;
      const killing = patiently(async () => {
        for (const host of (await lab.client.list(BareMetalHost)).items) {
          const states = [host.status?.provisioning.state, (await operator.nodeOf(host))?.provision_state];
          const step = [host.metadata.name, ...states].join(', ');
          // The agent's pod goes with the last host.
          if (killedAt.includes(step) || states.includes(undefined) || states[0] === 'deleting') continue;
          await hv.killAndReplaceAgent();
          killedAt.push(step);
          await hv.pod('agent');
        }
        expect(isDone).toBe(true);
      });
      await work().finally(() => (isDone = true));
      await killing;
    }

    test('are inspected', () =>
      whileKilling(async () => {
        const small = { cpus: 1, memoryMiB: 2048, diskGiB: 10 };
        const sets = ['bios', 'uefi'].map((name) => ({ ...small, name, firmware: name }));
        await applyVino({ redfish: { virtualMedia: true } }, ...sets);
        for (const vm of VMS) {
          const { spec } = await hostIs(vm, 'available', { hardware: { ramMebibytes: 2048 } });
          expect(spec.bmc.address).toMatch(/^redfish-virtualmedia\+https:/);
        }
      }));

    test('boot the image that their deploy began with, which the status names, though the URL has changed since', () =>
      whileKilling(async () => {
        await apply(labBaremetalSet(), { count: 2, baseImageUrl: IMAGE });
        for (const vm of VMS) await hostIs(vm, 'provisioning');
        await apply(labBaremetalSet(), { count: 2 });
        await setIsReady();
        for (const vm of VMS) {
          expect((await hv.host(vm)).status.provisioning.image.url).toBe(IMAGE);
          const console = () => readFileSync(`/var/lib/vino/vms/${vm}/console.log`, 'utf8');
          const guest = new Guest(await patiently(() => /GUEST UP .*inet ([\d.]+)/.exec(console())[1]));
          expect(
            await patiently(() => guest.run('[ -d /sys/firmware/efi ] && echo uefi-0 || echo bios-0')),
          ).toBe(vm);
        }
      }));

    test('are wiped and deleted, and leave no domain, disk or bridge', async () => {
      await whileKilling(async () => {
        await lab.client.delete(BaremetalSet, SET);
        for (const vm of VMS) await hostIs(vm, 'available', { poweredOn: false });
      });
      expect(await Promise.all(VMS.map(isPartitioned))).toEqual([false, false]);
      await hv.deleteVino();
      expect([await hv.leftovers(), await ironicNodes(), operator.errors]).toEqual([NOTHING, [], []]);
      for (const step of [
        'inspecting, inspect wait',
        'provisioning, clean wait',
        'provisioned, active',
        'deprovisioning, clean wait',
      ])
        expect(killedAt).toContainEqual(expect.stringContaining(step));
    });
  });
});
