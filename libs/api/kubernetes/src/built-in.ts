import type * as k8s from '@kubernetes/client-node';
import { own } from './json';
import { defineKind } from './kind';
import type { KubeObject, Wire } from './object';

/** The wire type of a built-in kind. Not for kinds whose fields client-node renames, such as NetworkPolicy. */
export type BuiltIn<T> = KubeObject & Omit<Wire<T>, 'apiVersion' | 'kind' | 'metadata'>;

const builtIn = <T extends KubeObject>(group: string, kind: string, plural: string, namespaced = true) =>
  defineKind<T>({ group, version: 'v1', kind, plural, namespaced });

export type Namespace = BuiltIn<k8s.V1Namespace>;
export const Namespace = builtIn<Namespace>('', 'Namespace', 'namespaces', false);

export type Event = BuiltIn<k8s.CoreV1Event>;
export const Event = builtIn<Event>('', 'Event', 'events');

export type ConfigMap = BuiltIn<k8s.V1ConfigMap>;
export const ConfigMap = builtIn<ConfigMap>('', 'ConfigMap', 'configmaps');

export type Secret = BuiltIn<k8s.V1Secret>;
export const Secret = builtIn<Secret>('', 'Secret', 'secrets');

export type Service = BuiltIn<k8s.V1Service>;
export const Service = builtIn<Service>('', 'Service', 'services');

export type ServiceAccount = BuiltIn<k8s.V1ServiceAccount>;
export const ServiceAccount = builtIn<ServiceAccount>('', 'ServiceAccount', 'serviceaccounts');

export type Pod = BuiltIn<k8s.V1Pod>;
export const Pod = builtIn<Pod>('', 'Pod', 'pods');

export type PersistentVolumeClaim = BuiltIn<k8s.V1PersistentVolumeClaim>;
export const PersistentVolumeClaim = builtIn<PersistentVolumeClaim>(
  '',
  'PersistentVolumeClaim',
  'persistentvolumeclaims',
);

export type Deployment = BuiltIn<k8s.V1Deployment>;
export const Deployment = builtIn<Deployment>('apps', 'Deployment', 'deployments');

export type Job = BuiltIn<k8s.V1Job>;
export const Job = builtIn<Job>('batch', 'Job', 'jobs');

export type CronJob = BuiltIn<k8s.V1CronJob>;
export const CronJob = builtIn<CronJob>('batch', 'CronJob', 'cronjobs');

export type PodDisruptionBudget = BuiltIn<k8s.V1PodDisruptionBudget>;
export const PodDisruptionBudget = builtIn<PodDisruptionBudget>(
  'policy',
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);

export type Ingress = BuiltIn<k8s.V1Ingress>;
export const Ingress = builtIn<Ingress>('networking.k8s.io', 'Ingress', 'ingresses');

export type NetworkPolicyPeer = Wire<k8s.V1NetworkPolicyPeer>;
export interface NetworkPolicy extends KubeObject {
  spec?: Omit<Wire<k8s.V1NetworkPolicySpec>, 'ingress'> & {
    ingress?: { from?: NetworkPolicyPeer[]; ports?: Wire<k8s.V1NetworkPolicyPort>[] }[];
  };
}
export const NetworkPolicy = builtIn<NetworkPolicy>('networking.k8s.io', 'NetworkPolicy', 'networkpolicies');

export type Role = BuiltIn<k8s.V1Role>;
export const Role = builtIn<Role>('rbac.authorization.k8s.io', 'Role', 'roles');

export type RoleBinding = BuiltIn<k8s.V1RoleBinding>;
export const RoleBinding = builtIn<RoleBinding>('rbac.authorization.k8s.io', 'RoleBinding', 'rolebindings');

export type Lease = BuiltIn<k8s.V1Lease>;
export const Lease = builtIn<Lease>('coordination.k8s.io', 'Lease', 'leases');

export type PodSpec = Wire<k8s.V1PodSpec>;
export type PodTemplateSpec = Wire<k8s.V1PodTemplateSpec>;
export type Container = Wire<k8s.V1Container>;
export type ContainerStatus = Wire<k8s.V1ContainerStatus>;
export type EnvVar = Wire<k8s.V1EnvVar>;
export type Volume = Wire<k8s.V1Volume>;
export type VolumeMount = Wire<k8s.V1VolumeMount>;
export type Affinity = Wire<k8s.V1Affinity>;
export type TopologySpreadConstraint = Wire<k8s.V1TopologySpreadConstraint>;

/** Kubernetes expands `$(NAME)` in a container's variables and arguments, and `$$` to `$`. */
export const unexpanded = (text: string): string => text.replaceAll('$', '$$$$');

/** One value of a Secret, as text. */
export function secretValue(secret: Secret | undefined, key: string): string | undefined {
  const value = own(secret?.data, key);
  return value === undefined ? undefined : Buffer.from(value, 'base64').toString();
}

/** A Secret's `data`. Not `stringData`, whose fields an apply cannot own. */
export const secretData = (values: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]),
  );
