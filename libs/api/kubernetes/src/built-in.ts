import type { CoreV1Event, V1Lease, V1Namespace } from '@kubernetes/client-node';
import { defineKind } from './kind';
import type { KubeObject, Wire } from './object';

/** The wire type of a built-in kind. Not for kinds whose fields client-node renames, such as NetworkPolicy. */
export type BuiltIn<T> = KubeObject & Omit<Wire<T>, 'apiVersion' | 'kind' | 'metadata'>;

export type Namespace = BuiltIn<V1Namespace>;
export const Namespace = defineKind<Namespace>({
  group: '',
  version: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
});

export type Event = BuiltIn<CoreV1Event>;
export const Event = defineKind<Event>({
  group: '',
  version: 'v1',
  kind: 'Event',
  plural: 'events',
  namespaced: true,
});

export type Lease = BuiltIn<V1Lease>;
export const Lease = defineKind<Lease>({
  group: 'coordination.k8s.io',
  version: 'v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
});
