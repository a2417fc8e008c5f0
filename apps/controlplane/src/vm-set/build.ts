import { inTheWay, isOwnedBy, type VmSet } from '@plinth/api-director';
import {
  isTerminating,
  rememberedFor,
  Secret,
  secretData,
  type KubeObject,
  type Labels,
} from '@plinth/api-kubernetes';
import { KUBEVIRT_SUBRESOURCES, VirtualMachine } from '@plinth/api-machines';
import { done } from '@plinth/conditions';
import { type Action, apply, invoke, type Step } from '@plinth/runtime';
import { labelledChild } from '../common/children';
import { CONTROLLERS, MUST_GATHER } from '../common/names';
import type { Access } from '../guest/access';
import { type Uplink, vmNetworkData } from '../guest/network-data';
import { vmUserData } from '../guest/user-data';
import { cloudInitOf } from '../hosts/inherited';
import type { MachineRecord } from '../hosts/record';
import { networkDataName, userDataName } from './disks';
import type { Inputs } from './gather';
import type { Nic } from './nics';
import { awaitsFirstBoot, renderVm } from './render';

export const START: Action = { ...KUBEVIRT_SUBRESOURCES, name: 'start' };

export interface Blueprint {
  readonly access: Access;
  readonly uplink: Uplink;
  readonly nics: readonly Nic[];
}

export interface Guest {
  /** On the control plane network, as the ledger has it. */
  readonly address: string;
  readonly record: MachineRecord;
}

const ifOurs = (set: VmSet, live: KubeObject | undefined, step: Step & { failureReason: string }): Step =>
  live && !isOwnedBy(live, set, CONTROLLERS.vmSet)
    ? { id: step.id, outcome: inTheWay(step.failureReason, live, 'give this set and its role other names') }
    : step;

interface CloudInit {
  readonly id: string;
  readonly name: string;
  readonly texts: Labels;
  readonly records: readonly MachineRecord[];
  readonly labels?: Labels;
}

function secretStep(
  set: VmSet,
  live: Secret | undefined,
  { id, name, texts, records, labels }: CloudInit,
): Step {
  const { data, annotations } = cloudInitOf(secretData(texts), live, records);
  const manifest = {
    metadata: { ...labelledChild(set, CONTROLLERS.vmSet, name, labels), annotations },
    data,
  };
  return ifOurs(set, live, {
    id,
    writes: [apply(Secret, manifest, live)],
    outcome: done,
    failureReason: 'CloudInitSecretError',
  });
}

interface Host extends Guest {
  readonly hostname: string;
  readonly vm: VirtualMachine | undefined;
  readonly secret: Secret | undefined;
}

/** A set has up to 1,000 hosts, and a change of one leaves the others' steps as they were. */
const hostSteps = rememberedFor(
  (
    set: VmSet,
    { uplink, nics }: Omit<Blueprint, 'access'>,
    { hostname, address, record, vm, secret }: Host,
  ): Step[] => {
    if (vm && isTerminating(vm)) return [];
    const needsStart =
      vm &&
      set.spec.runStrategy === 'Manual' &&
      awaitsFirstBoot(vm) &&
      !vm.status?.stateChangeRequests?.length;
    return [
      secretStep(set, secret, {
        id: `network data of ${hostname}`,
        name: networkDataName(set, hostname),
        texts: { networkdata: vmNetworkData(uplink, address) },
        records: [record],
        labels: MUST_GATHER,
      }),
      ifOurs(set, vm, {
        id: `VM ${hostname}`,
        needs: ['request', 'fencing', 'user data', `network data of ${hostname}`],
        writes: [
          // Exact, because the manifest carries parts of the live VM along.
          apply(VirtualMachine, renderVm({ set, nics, dns: uplink.dns }, hostname, vm, record), vm, {
            exact: true,
          }),
          ...(needsStart ? [invoke(VirtualMachine, START, vm)] : []),
        ],
        outcome: done,
        failureReason: 'KubevirtError',
      }),
    ];
  },
);

/** The set without what changes as other hosts come and go. */
const templateOf = ({ apiVersion, kind, metadata: { namespace, name, uid }, spec }: VmSet): VmSet => ({
  apiVersion,
  kind,
  metadata: { namespace, name, uid },
  spec: { ...spec, vmCount: 0 },
});

/** The steps that bring the VMs of these hosts up to the spec. */
export function buildVms(
  { set, vms, secrets }: Inputs,
  { access, ...wiring }: Blueprint,
  hosts: ReadonlyMap<string, Guest>,
): Step[] {
  const name = userDataName(set);
  // Until a host is ready to be built, it is not known whose data the machines have.
  if (hosts.size === 0 && secrets.has(name)) return [];
  const template = templateOf(set);
  return [
    secretStep(set, secrets.get(name), {
      id: 'user data',
      name,
      texts: { userdata: vmUserData(access, wiring.uplink.dns.domain, set.spec.isTripleoRole) },
      records: [...hosts.values()].map(({ record }) => record),
    }),
    ...[...hosts].flatMap(([hostname, guest]) => {
      const [vm, secret] = [vms.get(hostname), secrets.get(networkDataName(set, hostname))];
      return hostSteps(vm, template, wiring, { ...guest, hostname, vm, secret });
    }),
  ];
}
