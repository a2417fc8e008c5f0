export * from './exposure';
export * from './fields';
export { MariaDbAccount, MariaDbDatabase, Memcached, Topology } from './neighbours';
