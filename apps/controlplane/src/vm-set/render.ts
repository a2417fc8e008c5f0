import { GROUP, LABELS, ownerLabels, type VmSet } from '@plinth/api-director';
import { annotationOf, jsonEqual, type Manifest } from '@plinth/api-kubernetes';
import type { VirtualMachine, VmInterface } from '@plinth/api-machines';
import { inheritance } from '@plinth/runtime';
import { labelledChild } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { type Dns, podDns } from '../guest/dns';
import { isInherited } from '../hosts/inherited';
import { type MachineRecord, recordAnnotations } from '../hosts/record';
import { canMigrate, inOrderOf, storageOf } from './disks';
import type { Nic } from './nics';

/** On a VM from its creation until it has run. After that a stopped VM stays stopped: it may have been fenced. */
export const FIRST_BOOT = 'plinth.internal/awaits-first-boot';

export const awaitsFirstBoot = (vm: VirtualMachine | undefined): boolean =>
  !vm || (annotationOf(vm, FIRST_BOOT) !== undefined && !vm.status?.created);

/** Whether the guest may have read its cloud-init data. */
export const mayHaveBooted = (vm: VirtualMachine): boolean =>
  !awaitsFirstBoot(vm) || Boolean(vm.status?.stateChangeRequests?.length);

export interface VmSettings {
  readonly set: VmSet;
  readonly nics: readonly Nic[];
  readonly dns: Dns;
}

/** What a guest notices of a template. */
const hardwareOf = ({ spec: { domain, nodeSelector = {} } }: VirtualMachine['spec']['template']) => ({
  cores: domain.cpu?.cores,
  memory: domain.resources?.requests.memory,
  disks: domain.devices.disks?.map(({ name }) => name),
  interfaces: domain.devices.interfaces?.map(({ name }) => name),
  nodeSelector,
});

/** The VM, with the template that the original gave it for as long as that may stay. */
export function renderVm(
  settings: VmSettings,
  hostname: string,
  live: VirtualMachine | undefined,
  record?: MachineRecord,
): Manifest<VirtualMachine> {
  const { metadata, spec } = renderOurs(settings, hostname, live, record);
  if (!live || !record || !isInherited(record)) return { metadata, spec };
  const { set, nics, dns } = settings;
  const { rootDisk, additionalDisks, ioThreadsPolicy, blockMultiQueue, evictionStrategy } = set.spec;
  const { stays, annotations } = inheritance(
    live,
    [rootDisk, additionalDisks, ioThreadsPolicy, blockMultiQueue, evictionStrategy, nics, dns],
    jsonEqual(hardwareOf(live.spec.template), hardwareOf(spec.template)),
  );
  return {
    metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } },
    spec: stays ? { ...spec, template: live.spec.template } : spec,
  };
}

function renderOurs(
  { set, nics, dns }: VmSettings,
  hostname: string,
  live: VirtualMachine | undefined,
  record?: MachineRecord,
): Manifest<VirtualMachine> {
  const { cores, memory, nodeSelector, ioThreadsPolicy, blockMultiQueue, evictionStrategy, runStrategy } =
    set.spec;
  const { disks, volumes, dataVolumeTemplates } = storageOf(set, hostname, live);
  const startsByItself = runStrategy === 'Always' || runStrategy === 'RerunOnFailure';
  const before = live?.spec.template.spec;
  const interfaces: VmInterface[] = [
    { name: 'default', model: 'virtio', masquerade: {} },
    ...nics.map(({ name, binding }) =>
      binding === 'sriov' ? { name, sriov: {} } : { name, model: 'virtio', bridge: {} },
    ),
  ];
  const apart = {
    labelSelector: {
      matchExpressions: [{ key: `${GROUP}/name`, operator: 'In', values: [set.metadata.name] }],
    },
    topologyKey: 'kubernetes.io/hostname',
  };

  return {
    metadata: {
      ...labelledChild(set, CONTROLLERS.vmSet, hostname),
      annotations: {
        ...(record && recordAnnotations(record)),
        ...(awaitsFirstBoot(live) && !startsByItself && { [FIRST_BOOT]: 'true' }),
      },
    },
    spec: {
      runStrategy,
      dataVolumeTemplates,
      template: {
        metadata: {
          labels: {
            ...ownerLabels(set, CONTROLLERS.vmSet),
            [LABELS.hostname]: hostname,
            'kubevirt.io/vm': hostname,
          },
        },
        spec: {
          hostname,
          terminationGracePeriodSeconds: 0,
          evictionStrategy: canMigrate(set) ? (evictionStrategy ?? 'LiveMigrate') : 'None',
          nodeSelector: Object.keys(nodeSelector ?? {}).length > 0 ? nodeSelector : undefined,
          affinity: {
            podAntiAffinity: {
              preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: apart }],
            },
          },
          ...podDns(dns),
          domain: {
            cpu: { cores },
            resources: { requests: { memory: `${memory}Gi` } },
            // KubeVirt's webhooks fill in these two and the MAC addresses. Without them the guest would see a new machine.
            machine: before?.domain.machine,
            firmware: before?.domain.firmware,
            ioThreadsPolicy,
            devices: {
              disks,
              interfaces: inOrderOf(before?.domain.devices.interfaces, interfaces).map((nic) => ({
                ...nic,
                macAddress: before?.domain.devices.interfaces?.find(({ name }) => name === nic.name)
                  ?.macAddress,
              })),
              rng: {},
              networkInterfaceMultiqueue: true,
              blockMultiQueue: blockMultiQueue || undefined,
            },
          },
          volumes,
          networks: inOrderOf(before?.networks, [
            { name: 'default', pod: {} },
            ...nics.map(({ name, multus }) => ({ name, multus: { networkName: multus } })),
          ]),
        },
      },
    },
  };
}
