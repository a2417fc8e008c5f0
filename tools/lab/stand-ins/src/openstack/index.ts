import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import {
  MariaDbAccount,
  MariaDbDatabase,
  Memcached,
  Route,
  Topology,
  TransportUrl,
} from '@plinth/api-openstack';

export * from './cert-manager';
export * from './client-pod';
export { restrictedPod } from './common';
export * from './keystone';
export * from './kubelet';
export * from './mariadb';
export * from './memcached';
export * from './rabbitmq';
export * from './router';
export * from './sign';

/** Other people's kinds that keystone and placement read or write. */
export const OPENSTACK_KINDS = [
  MariaDbDatabase,
  MariaDbAccount,
  Memcached,
  Topology,
  Route,
  TransportUrl,
  NetworkAttachmentDefinition,
];
