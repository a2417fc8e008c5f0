import { BackupRequest } from '@plinth/api-director';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import {
  NetworkAttachmentDefinition,
  NodePolicy,
  SriovNetwork,
  SriovNodePolicy,
} from '@plinth/api-node-network';

export * from './aggregate';
export { SimulatedBaremetalOperator } from './baremetal-operator/operator';
export * from './cloud-init';
export * from './hypervisors';
export * from './kubevirt';
export * from './metal3';
export * from './nmstate';
export * from './restart-pods';
export * from './vino-agent';

/** Other people's kinds that stand for machines. */
export const MACHINE_KINDS = [BareMetalHost, VirtualMachine];

/** Other people's kinds that netconfig reads or writes. */
export const NETWORK_KINDS = [
  NetworkAttachmentDefinition,
  NodePolicy,
  SriovNetwork,
  SriovNodePolicy,
  BackupRequest,
];
