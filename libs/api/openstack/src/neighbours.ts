// The kinds of the operators that an OpenStack service works with, typed only as far as Plinth uses them.
import {
  type Affinity,
  defineKind,
  type KubeObject,
  type TopologySpreadConstraint,
} from '@plinth/api-kubernetes';
import type { SeverityCondition } from '@plinth/conditions';

export const neighbour = <T extends KubeObject>(
  group: string,
  kind: string,
  plural: string,
  version = 'v1beta1',
) => defineKind<T>({ group, version, kind, plural, namespaced: true });

export interface MariaDbDatabase extends KubeObject {
  spec: { name?: string; secret?: string };
  status?: { completed?: boolean; tlsSupport?: boolean; conditions?: SeverityCondition[] };
}
export const MariaDbDatabase = neighbour<MariaDbDatabase>(
  'mariadb.openstack.org',
  'MariaDBDatabase',
  'mariadbdatabases',
);

export interface MariaDbAccount extends KubeObject {
  spec: { userName: string; secret: string; requireTLS?: boolean };
  status?: { currentSecret?: string; conditions?: SeverityCondition[] };
}
export const MariaDbAccount = neighbour<MariaDbAccount>(
  'mariadb.openstack.org',
  'MariaDBAccount',
  'mariadbaccounts',
);

export interface Memcached extends KubeObject {
  spec?: { tls?: { mtls?: { sslVerifyMode?: string; authCertSecret?: { secretName?: string } } } };
  status?: {
    serverList?: string[];
    serverListWithInet?: string[];
    tlsSupport?: boolean;
    conditions?: SeverityCondition[];
  };
}
export const Memcached = neighbour<Memcached>('memcached.openstack.org', 'Memcached', 'memcacheds');

export interface Topology extends KubeObject {
  spec?: { affinity?: Affinity; topologySpreadConstraints?: TopologySpreadConstraint[] };
}
export const Topology = neighbour<Topology>('topology.openstack.org', 'Topology', 'topologies');

export interface TransportUrl extends KubeObject {
  spec: { rabbitmqClusterName: string; username?: string; vhost?: string };
  status?: { secretName?: string; conditions?: SeverityCondition[] };
}
export const TransportUrl = neighbour<TransportUrl>(
  'rabbitmq.openstack.org',
  'TransportURL',
  'transporturls',
);
