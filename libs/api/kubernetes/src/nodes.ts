import type * as k8s from '@kubernetes/client-node';
import type { BuiltIn } from './built-in';
import { defineKind } from './kind';

export type Node = BuiltIn<k8s.V1Node>;
export const Node = defineKind<Node>({
  group: '',
  version: 'v1',
  kind: 'Node',
  plural: 'nodes',
  namespaced: false,
});

export type DaemonSet = BuiltIn<k8s.V1DaemonSet>;
export const DaemonSet = defineKind<DaemonSet>({
  group: 'apps',
  version: 'v1',
  kind: 'DaemonSet',
  plural: 'daemonsets',
  namespaced: true,
});
