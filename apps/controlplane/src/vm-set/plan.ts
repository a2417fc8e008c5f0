import { type HostStatus, isOwnedBy, notInstalled, VmSet } from '@plinth/api-director';
import { controllerOf, isTerminating, nameOf, own, Secret } from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import {
  awaiting,
  type Cause,
  done,
  findCondition,
  isTrue,
  listSome,
  problemsIn,
  stalled,
  waiting,
  withCauses,
} from '@plinth/conditions';
import { annotate, remove, type Step } from '@plinth/runtime';
import { CONTROLLERS } from '../common/names';
import { inState, reporting } from '../common/status';
import { accessOf } from '../guest/access';
import { dnsOf } from '../guest/dns';
import { uplinkOf } from '../guest/network-data';
import { addressBook, reservedHostnames, waitingForAddresses } from '../hosts/addresses';
import { hostMap, isMarked } from '../hosts/entries';
import {
  divergenceOf,
  isReaddressed,
  type MachineRecord,
  READDRESSED,
  recordAnnotations,
  recordFields,
  recordFor,
  recordOf,
  subnetsIn,
} from '../hosts/record';
import { admit, progressOf, type SetPlan } from '../hosts/set';
import { buildVms, type Guest } from './build';
import { baseImageOf, baseImageProblem, networkDataName, userDataName } from './disks';
import { planFencing } from './fencing';
import { type Inputs, ownVms } from './gather';
import { nicsOf } from './nics';
import { awaitsFirstBoot, mayHaveBooted } from './render';
import { scale } from './scale';

const isUp = (vm: VirtualMachine | undefined) => vm?.status?.ready === true && !isTerminating(vm);

export function plan(inputs: Inputs): SetPlan {
  const { set, planes, wirings, baseImage } = inputs;
  const { roleName, vmCount: count, cores, memory, ctlplaneInterface = '' } = set.spec;
  const stored = set.status?.vmHosts;
  const vms = ownVms(inputs);
  const readyCount = [...vms.values()].filter(isUp).length;
  const faults =
    cores < 1 || memory < 1
      ? [
          stalled('InvalidSpec', 'cores and memory must be at least 1', {
            field: cores < 1 ? 'spec.cores' : 'spec.memory',
          }),
        ]
      : [];
  const booted = [...vms].filter(([, vm]) => mayHaveBooted(vm));
  const records = new Map(booted.map(([hostname, vm]) => [hostname, recordOf(vm, own(stored, hostname))]));
  const admission = admit(inputs, {
    kind: VmSet,
    count,
    stored,
    hasMachines: vms.size > 0,
    heldSubnets: subnetsIn(records.values()),
    readyCount,
    faults,
  });
  if ('refusal' in admission) return admission.refusal;
  const { networks, request } = admission;

  const known = stored ? Object.keys(stored) : reservedHostnames(networks, roleName);
  const { hostnames, toDelete, problem: mismatch } = scale(roleName, count, known, vms);
  const doomed = new Set(toDelete);
  const addressesOf = addressBook(networks, roleName, stored);
  const addresses = new Map(hostnames.map((hostname) => [hostname, addressesOf(hostname)]));

  const dns = dnsOf({ ...set.spec, dnsServers: set.spec.bootstrapDns }, planes, networks);
  const access = accessOf(inputs, 'PasswordSecretMissing');
  const uplink = uplinkOf(networks, ctlplaneInterface, dns);
  const nics = nicsOf(networks, wirings);
  // These two keep new VMs from being made. Those that exist are still looked after.
  const cannotCreate = [
    inputs.hasKubeVirt || count === 0 ? undefined : notInstalled(VirtualMachine, 'KubeVirt'),
    baseImageProblem(set, baseImage, inputs.baseVolume),
  ].flatMap((problem) => problem ?? []);
  const guests = new Map<string, Guest>();
  for (const [hostname, { isUsable, shown }] of addresses) {
    const vm = vms.get(hostname);
    const isDue = vm ? !doomed.has(vm) && !isReaddressed(vm) : cannotCreate.length === 0;
    if (!isUsable || !isDue || !access.value || !uplink.value || !nics.value) continue;
    const record = records.get(hostname) ?? recordFor(shown, access.value);
    guests.set(hostname, { address: own(shown, uplink.value.subnet) ?? '', record });
  }
  const building =
    access.value && uplink.value && nics.value
      ? buildVms(inputs, { access: access.value, uplink: uplink.value, nics: nics.value }, guests)
      : [];
  const creates = [...guests.keys()].some((hostname) => !inputs.vms.has(hostname));
  // A VM that is built gets its record with the rest.
  const recording = [...vms]
    .filter(([hostname, vm]) => !guests.has(hostname) && !doomed.has(vm) && !isTerminating(vm))
    .map(([hostname, vm]) => recordStep(vm, records.get(hostname)));

  const entries = [...addresses].map(([hostname, { shown }]) => ({
    ...entryOf(set, hostname, shown, vms.get(hostname)),
    ...recordFields(records.get(hostname) ?? guests.get(hostname)?.record, shown),
  }));
  const divergence = divergenceOf(entries, (hostname) => vms.get(hostname), set.spec.networks);
  const progress = progressOf({
    machine: 'VirtualMachine',
    count,
    hosts: hostnames.length,
    pending: hostnames.flatMap((hostname) => {
      const vm = vms.get(hostname);
      const awaited = { kind: VirtualMachine.kind, name: hostname };
      if (vm && (isTerminating(vm) || doomed.has(vm)))
        return { cause: `${nameOf(vm)} is being deleted`, awaited };
      return isUp(vm) ? [] : { cause: `VirtualMachine ${hostname} ${howItStands(set, vm)}`, awaited };
    }),
  });

  return {
    steps: [
      request,
      ...reporting([
        ...(mismatch ? [mismatch] : []),
        ...problemsIn(access, uplink, nics),
        ...cannotCreate,
        ...divergence.problems,
        ...waitingForAddresses(addresses),
      ]),
      planFencing(set, inputs.fencing),
      ...building,
      ...recording,
      ...toDelete.map(deletion),
      removeLeftovers(inputs, hostnames),
    ],
    // A new VM boots with the addresses that were read, and a host that is dropped gives its own up.
    irreversible: creates || toDelete.length > 0 || known.some((hostname) => !addresses.has(hostname)),
    hosts: hostMap(entries),
    readyCount,
    progress: withCauses(progress, [...divergence.remarks, ...restartRemarks(vms.values())]),
  };
}

const recordStep = (vm: VirtualMachine, record: MachineRecord | undefined): Step => ({
  id: `record of ${vm.metadata.name}`,
  writes: [
    annotate(VirtualMachine, vm, { ...(record && recordAnnotations(record)), [READDRESSED]: undefined }),
  ],
  outcome: done,
  failureReason: 'KubevirtError',
});

function howItStands({ spec }: VmSet, vm: VirtualMachine | undefined): string {
  const { created, printableStatus } = vm?.status ?? {};
  if (spec.runStrategy === 'Halted') return 'is halted by runStrategy';
  if (!created && !awaitsFirstBoot(vm) && spec.runStrategy === 'Manual')
    return 'is stopped, and stays so until someone runs "virtctl start"';
  const scheduling = findCondition(vm?.status?.conditions, 'PodScheduled');
  const refusal = scheduling?.status === 'False' ? scheduling.message : undefined;
  const details = [printableStatus, refusal].filter(Boolean).join(': ');
  const needsMarker = refusal?.includes('bridge.network.kubevirt.io/') ?? false;
  return `is not ready${details && ` (${details})`}${needsMarker ? '; nodes offer a bridge only where bridge-marker runs' : ''}`;
}

/** KubeVirt applies some changes to a running guest, and says when the others wait for a restart. */
function restartRemarks(vms: Iterable<VirtualMachine>): Cause[] {
  const names = [...vms].filter(({ status }) => isTrue(status?.conditions, 'RestartRequired')).map(nameOf);
  if (names.length === 0) return [];
  const cause = `a change waits for a restart of ${listSome(names)}`;
  return [{ reason: 'RestartRequired', cause, remedy: 'run "virtctl restart" when that suits' }];
}

const entryOf = (
  set: VmSet,
  hostname: string,
  ipaddresses: Record<string, string>,
  vm: VirtualMachine | undefined,
): HostStatus => ({
  hostname,
  ipaddresses,
  hostRef: vm && hostname,
  image: vm && baseImageOf(vm),
  provisioningState: isUp(vm) ? 'Provisioned' : vm?.status?.created ? 'Provisioning' : 'Waiting',
  annotatedForDeletion: vm && isMarked(vm),
  userDataSecretName: vm && userDataName(set),
  networkDataSecretName: vm && networkDataName(set, hostname),
});

const deletion = (vm: VirtualMachine): Step => ({
  id: `deletion of ${vm.metadata.name}`,
  // Exact, because its mark or its owner may have been taken off since it was read.
  writes: [remove(VirtualMachine, vm, { exact: true })],
  outcome: done,
  failureReason: 'KubevirtError',
  notice: { reason: 'VirtualMachineDeleted', message: `Deleted ${nameOf(vm)} and its disks` },
});

/** The network data of hosts that are gone. */
function removeLeftovers({ set, secrets }: Inputs, hostnames: readonly string[]): Step {
  const wanted = new Set(hostnames.map((hostname) => networkDataName(set, hostname)));
  const leftovers = [...secrets].filter(
    ([name, secret]) =>
      name.endsWith('-networkdata') && !wanted.has(name) && isOwnedBy(secret, set, CONTROLLERS.vmSet),
  );
  return {
    id: 'leftovers',
    writes: leftovers.map(([, secret]) => remove(Secret, secret)),
    outcome: done,
    failureReason: 'CloudInitSecretError',
  };
}

/** The set outlasts its VMs, so that their addresses are not issued again while they run. */
export function planTeardown(inputs: Inputs): SetPlan {
  const { set } = inputs;
  const vms = [...ownVms(inputs).values()].filter(controllerOf);
  const progress = inState(
    'Deprovisioning',
    waiting(
      'VirtualMachineDeprovisioning',
      `deletion waits for KubeVirt to remove ${listSome(vms.map(nameOf))}`,
      { awaited: vms[0] && awaiting(vms[0]) },
    ),
  );
  return {
    steps: [...vms.map(deletion), ...reporting(vms.length > 0 ? [progress] : [])],
    irreversible: vms.length === 0,
    hosts: set.status?.vmHosts,
    readyCount: vms.filter(isUp).length,
    progress,
  };
}
