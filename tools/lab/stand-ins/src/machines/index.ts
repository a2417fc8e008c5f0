import { BackupRequest } from '@plinth/api-director';
import { BareMetalHost, DataVolume, VirtualMachine } from '@plinth/api-machines';
import {
  NetworkAttachmentDefinition,
  NodePolicy,
  SriovNetwork,
  SriovNodePolicy,
  SriovOperatorConfig,
} from '@plinth/api-node-network';

export * from './aggregate';
export { SimulatedBaremetalOperator } from './baremetal-operator/operator';
export * from './cloud-init';
export * from './debian';
export * from './hypervisors';
export * from './kubevirt';
export * from './metal3';
export * from './nmstate';
export { installNmstatectl, nmstatectlPath } from './nmstatectl';
export * from './restart-pods';
export * from './sriov';
export * from './vino-agent';

/** Other people's kinds that stand for machines. */
export const MACHINE_KINDS = [BareMetalHost, VirtualMachine, DataVolume];

/** Other people's kinds that netconfig reads or writes. */
export const NETWORK_KINDS = [
  NetworkAttachmentDefinition,
  NodePolicy,
  SriovNetwork,
  SriovNodePolicy,
  SriovOperatorConfig,
  BackupRequest,
];
