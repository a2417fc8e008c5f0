export * from './control-plane';
export * from './exposure';
export * from './fields';
export { MariaDbAccount, MariaDbDatabase, Memcached, Topology, TransportUrl } from './neighbours';
export { type Expose, expose } from './network-fields';
