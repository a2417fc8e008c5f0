import { VmSet } from '@plinth/api-director';
import { complete, PersistentVolumeClaim } from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import { isReady } from '@plinth/conditions';
import { until } from '@plinth/lab';
import { importHypervisorImages, importOnce, IRONIC_IMAGE, startFullLab } from '@plinth/lab-node';
import {
  aggregate,
  baseImage,
  MACHINE_KINDS,
  NETWORK_KINDS,
  SimulatedKubeVirt,
  SimulatedNmstate,
} from '@plinth/lab-stand-ins';
import { EXAMPLES, NAMESPACE as namespace, SshClient } from '@plinth/lab-start';
import { eventually, run } from './hypervisor';
import { launch } from './virt-launcher';

// libvirt, QEMU and Debian's cloud-init are real. KubeVirt and nmstate are simulated.

jest.setTimeout(900_000);

const SET = { namespace, name: 'control' };
/** A bridge for each network. Only that of the control plane has an address on the node. */
const BRIDGES = { pod: 'br-pod', ctlplane: 'br-ctlplane', internalapi: 'br-internal' };

let lab;

describe("a VMSet's VirtualMachine in QEMU [slow]", () => {
  beforeAll(async () => {
    lab = await startFullLab({
      crds: ['deploy/crds/netconfig', 'deploy/crds/controlplane'],
      foreignKinds: [...NETWORK_KINDS, ...MACHINE_KINDS],
    });
    await aggregate(lab, await SimulatedKubeVirt.start(lab));
    await Promise.all([
      SimulatedNmstate.start(lab),
      importHypervisorImages(),
      importOnce(IRONIC_IMAGE),
      lab.startApp('netconfig'),
      lab.startApp('controlplane'),
    ]);
    for (const bridge of Object.values(BRIDGES)) {
      await run('ip', 'link', 'add', bridge, 'up', 'type', 'bridge');
      lab.onStop(() => run('ip', 'link', 'delete', bridge));
    }
    await run('ip', 'address', 'add', '192.0.2.1/24', 'dev', BRIDGES.ctlplane);
  });
  afterAll(() => lab?.stop());

  test('answers SSH at its address on the control plane NIC, with its name and the kubeconfig for fencing', async () => {
    const ssh = await SshClient.create(lab);
    await lab.kubectl([
      'apply',
      '-f',
      `${EXAMPLES}/00-namespace.yaml`,
      '-f',
      `${EXAMPLES}/netconfig/networks.yaml`,
    ]);
    await lab.kubectl([
      'create',
      'secret',
      'generic',
      'keys',
      '-n',
      namespace,
      `--from-file=authorized_keys=${ssh.publicKeyFile}`,
    ]);
    await lab.client.create(PersistentVolumeClaim, baseImage({ namespace, name: 'guest-image' }));
    const spec = {
      roleName: 'Control',
      vmCount: 1,
      cores: 2,
      memory: 1,
      isTripleoRole: true,
      ctlplaneInterface: 'enp2s0',
      deploymentSSHSecret: 'keys',
      networks: ['internal_api', 'ctlplane'],
      rootDisk: { diskSize: 1, baseImageVolumeName: 'guest-image' },
    };
    await lab.client.create(VmSet, complete(VmSet, { metadata: SET, spec }));
    const { ctlplane } = await eventually(async () => {
      const set = await lab.client.get(VmSet, SET);
      expect([isReady(set), set.status]).toEqual([true, expect.anything()]);
      return set.status.vmHosts['control-0'].ipaddresses;
    });

    const vm = await lab.client.get(VirtualMachine, { namespace, name: 'control-0' });
    await launch(lab, vm, ({ multus }) => BRIDGES[multus?.networkName ?? 'pod']);
    const inGuest = (command) => ssh.run(ctlplane.split('/')[0], command);
    await until(() => inGuest('test -e /run/cloud-init/result.json'), {
      timeoutMs: 600_000,
      intervalMs: 1000,
    });
    expect(await inGuest('hostname')).toBe('control-0');
    expect(await inGuest('ip -oneline -4 address show enp2s0')).toContain(ctlplane);
    expect(await inGuest('sudo cat /root/kubeconfig/kubeconfig')).toContain('token');
  });
});
