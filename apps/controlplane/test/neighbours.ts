import { BaremetalSet, VmSet } from '@plinth/api-director';
import { BareMetalHost, DataVolume, VirtualMachine } from '@plinth/api-machines';
import { baseImage } from '@plinth/lab-stand-ins';
import { suite } from '@plinth/lab/testing';
import { baremetalSet, CONTROL, host, HOSTS, network, object, vmSet } from './fixtures';
import { ControlplaneNamespace } from './setup';

const SET = [VmSet, 'controller'];

/** KubeVirt's generated CRD has no status subresource. */
const setConditions = (ns, ...conditions) =>
  ns.retrying(VirtualMachine, 'controller-0', (vm) =>
    suite.kubevirt.report(vm, { ...vm.status, conditions }),
  );

export function neighbourTests() {
  test.concurrent('a base image that CSI has cloned counts once its DataVolume has succeeded', async () => {
    const clone = baseImage({ name: 'clone' });
    const ns = await ControlplaneNamespace.withPrerequisites(
      {},
      { ...clone, metadata: { name: 'clone' } },
      object(DataVolume, 'clone', { spec: {} }),
      vmSet('Controller', 1, { rootDisk: { diskSize: 20, baseImageVolumeName: 'clone' } }),
    );
    const setPhase = (phase) =>
      ns.retrying(DataVolume, 'clone', (live) =>
        ns.client
          .replaceStatus(DataVolume, live, { phase })
          .catch(() => ns.client.replace(DataVolume, { ...live, status: { phase } })),
      );
    await setPhase('CSICloneInProgress');
    await ns.reports(...SET, 'Waiting/BaseImageNotReady', 'DataVolume clone is CSICloneInProgress');
    await setPhase('Succeeded');
    await ns.provisioned(...SET);
  });

  test.concurrent('KubeVirt takes a VM on subnets that are called default or have a dot', async () => {
    const ns = await ControlplaneNamespace.withPrerequisites(
      { networks: [CONTROL, network('Dotted', 'leaf.1', 1), network('Default', 'default', 2)] },
      vmSet('Controller', 1, { networks: ['ctlplane', 'leaf.1', 'default'] }),
    );
    await ns.provisioned(...SET);
    const { networks } = (await ns.get(VirtualMachine, 'controller-0')).spec.template.spec;
    expect(networks.map(({ name, multus }) => [name, multus?.networkName])).toEqual([
      ['default', undefined],
      ['ctlplane', 'ctlplane'],
      ['default_', 'default'],
      ['leaf_1', 'leaf.1'],
    ]);
  });

  test.concurrent('a set says that a VM lacks bridge-marker, and that one needs a restart', async () => {
    const ns = await ControlplaneNamespace.withPrerequisites();
    suite.kubevirt.hold(ns.ref('controller-0'), 'boot');
    await ns.put(vmSet('Controller', 1));
    await ns.until(VirtualMachine, 'controller-0', (vm) => expect(vm?.status?.created).toBe(true));
    const message = '0/3 nodes are available: 3 Insufficient bridge.network.kubevirt.io/br-ctlplane.';
    await setConditions(ns, { type: 'PodScheduled', status: 'False', message });
    await ns.reports(...SET, 'Provisioning/', message, 'bridge-marker');
    suite.kubevirt.resume(ns.ref('controller-0'));
    await ns.provisioned(...SET);
    await setConditions(ns, { type: 'RestartRequired', status: 'True' });
    await ns.reports(...SET, 'Provisioned/', 'a restart of VirtualMachine controller-0');
  });

  test.concurrent('metal3 takes an image in a registry', async () => {
    const url = 'oci://registry.example.org/guest:1';
    const ns = await ControlplaneNamespace.withPrerequisites(
      {},
      host('oci', 'a'),
      baremetalSet('oci', 1, { baseImageUrl: url }),
    );
    await ns.provisioned(BaremetalSet, 'compute');
    expect((await ns.client.get(BareMetalHost, { namespace: HOSTS, name: 'oci-a' })).spec.image).toEqual({
      url,
    });
  });
}
