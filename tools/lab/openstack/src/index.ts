import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { MariaDbAccount, MariaDbDatabase, Memcached, Route, Topology } from '@plinth/api-openstack';

export * from './client-pod';
export * from './keystone';
export * from './kubelet';
export * from './mariadb';
export * from './memcached';

/** Other people's kinds that keystone reads or writes. */
export const OPENSTACK_KINDS = [
  MariaDbDatabase,
  MariaDbAccount,
  Memcached,
  Topology,
  Route,
  NetworkAttachmentDefinition,
];
