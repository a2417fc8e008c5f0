import { BackupRequest } from '@plinth/api-director';
import {
  NetworkAttachmentDefinition,
  NodePolicy,
  SriovNetwork,
  SriovNodePolicy,
} from '@plinth/api-node-network';

export { SimulatedNmstate } from './nmstate';

/** Other people's kinds that netconfig reads or writes. */
export const NETWORK_KINDS = [
  NetworkAttachmentDefinition,
  NodePolicy,
  SriovNetwork,
  SriovNodePolicy,
  BackupRequest,
];
