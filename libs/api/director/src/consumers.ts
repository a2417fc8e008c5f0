import { labelOf, type OwnerReference } from '@plinth/api-kubernetes';
import { BaremetalSet } from './compute/baremetal-set';
import { Client } from './compute/client';
import { ControlPlane } from './compute/control-plane';
import { VmSet } from './compute/vm-set';
import { LABELS } from './labels';
import type { IpSet } from './network/ip-set';

/** The role under which the ledgers record a control plane's virtual IP. */
export const VIP_ROLE = 'ControlPlane';

export const clientRole = (clientName: string): string => `OpenstackClient${clientName}`;

const LABEL_DRIVEN_KINDS = [Client, ControlPlane, VmSet, BaremetalSet];

/** The `controller` label of a consumer's IPSet, whichever kind owns it. */
export const MIRROR_CONTROLLER = 'osp-controlplane';

export const consumerOwnerOf = (set: IpSet): OwnerReference | undefined =>
  set.metadata.ownerReferences?.find((owner) =>
    LABEL_DRIVEN_KINDS.some(
      ({ kind, group }) => owner.kind === kind && owner.apiVersion.startsWith(`${group}/`),
    ),
  );

/** The originals' consumers each own an IPSet that repeats their request. After a restore only its label says so. */
export const isConsumersIpSet = (set: IpSet): boolean =>
  labelOf(set, LABELS.controller) === MIRROR_CONTROLLER || consumerOwnerOf(set) !== undefined;

/** The reason of a set one of whose machines has another address than the ledger gives it. */
export const ADDRESS_DIFFERS = 'MachineAddressDiffers';
