import { inTheWay, isOwnedBy } from '@plinth/api-director';
import { isTerminating, type KubeObject, type Labels, Secret, secretData } from '@plinth/api-kubernetes';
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

/** The steps that bring the VMs of these hosts up to the spec. */
export function buildVms(
  inputs: Inputs,
  { access, uplink, nics }: Blueprint,
  hosts: ReadonlyMap<string, Guest>,
): Step[] {
  const { set, vms, secrets } = inputs;
  const ifOurs = (live: KubeObject | undefined, step: Step & { failureReason: string }): Step =>
    live && !isOwnedBy(live, set, CONTROLLERS.vmSet)
      ? { id: step.id, outcome: inTheWay(step.failureReason, live, 'give this set and its role other names') }
      : step;
  const secretStep = (
    id: string,
    name: string,
    texts: Labels,
    records: readonly MachineRecord[],
    labels?: Labels,
  ): Step => {
    const live = secrets.get(name);
    const { data, annotations } = cloudInitOf(secretData(texts), live, records);
    const manifest = {
      metadata: { ...labelledChild(set, CONTROLLERS.vmSet, name, labels), annotations },
      data,
    };
    return ifOurs(live, {
      id,
      writes: [apply(Secret, manifest, live)],
      outcome: done,
      failureReason: 'CloudInitSecretError',
    });
  };

  const userdata = vmUserData(access, uplink.dns.domain, set.spec.isTripleoRole);
  // Until a host is ready to be built, it is not known whose data the machines have.
  if (hosts.size === 0 && secrets.has(userDataName(set))) return [];
  return [
    secretStep(
      'user data',
      userDataName(set),
      { userdata },
      [...hosts.values()].map(({ record }) => record),
    ),
    ...[...hosts].flatMap(([hostname, { address, record }]) => {
      const live = vms.get(hostname);
      if (live && isTerminating(live)) return [];
      const networkdata = vmNetworkData(uplink, address);
      const needsStart =
        live &&
        set.spec.runStrategy === 'Manual' &&
        awaitsFirstBoot(live) &&
        !live.status?.stateChangeRequests?.length;
      return [
        secretStep(
          `network data of ${hostname}`,
          networkDataName(set, hostname),
          { networkdata },
          [record],
          MUST_GATHER,
        ),
        ifOurs(live, {
          id: `VM ${hostname}`,
          needs: ['request', 'fencing', 'user data', `network data of ${hostname}`],
          writes: [
            // Exact, because the manifest carries parts of `live` along.
            apply(VirtualMachine, renderVm({ set, nics, dns: uplink.dns }, hostname, live, record), live, {
              exact: true,
            }),
            ...(needsStart ? [invoke(VirtualMachine, START, live)] : []),
          ],
          outcome: done,
          failureReason: 'KubevirtError',
        }),
      ];
    }),
  ];
}
