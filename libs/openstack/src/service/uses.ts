import {
  KeystoneApi,
  KeystoneApplicationCredential,
  KeystoneEndpoint,
  KeystoneService,
} from '@plinth/api-keystone';
import {
  ConfigMap,
  Deployment,
  Event,
  Ingress,
  Job,
  NetworkPolicy,
  Pod,
  PodDisruptionBudget,
  Role,
  RoleBinding,
  Secret,
  Service,
  ServiceAccount,
} from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { Certificate, HttpRoute, MariaDbAccount, MariaDbDatabase, Topology } from '@plinth/api-openstack';
import type { Use } from '@plinth/runtime';
import { POD_REFUSED } from '../workload/job';
import type { Profile } from './subject';

/** The kinds that this library reads and writes, with what `further` adds for any of them. */
export const usesOf = (profile: Profile, further: readonly Use[] = []): Use[] =>
  sharedUses(profile).map((use) => {
    const more = further.find(({ kind }) => kind === use.kind);
    return { ...use, ...more, writes: [...(use.writes ?? []), ...(more?.writes ?? [])] };
  });

/** What a service with a `registration` uses as well. */
export const REGISTRATION_USES: readonly Use[] = [
  { kind: KeystoneApi },
  { kind: KeystoneApplicationCredential },
  { kind: KeystoneService, writes: ['apply', 'finalizers'], setsOwners: true },
  { kind: KeystoneEndpoint, writes: ['apply', 'finalizers'], setsOwners: true },
];

/** Built-in kinds are mostly other people's, so they are held on demand. */
const sharedUses = ({ kind, name }: Profile): Use[] => [
  { kind, writes: ['annotations'] },
  { kind: Secret, writes: ['apply', 'create', 'update', 'finalizers', 'delete'], onDemand: true },
  { kind: ConfigMap, writes: ['create', 'update'], onDemand: true },
  { kind: Job, writes: ['create', 'update', 'delete'], onDemand: true, followed: true },
  { kind: Deployment, writes: ['apply'], setsOwners: true, onDemand: true, followed: true },
  ...[Service, PodDisruptionBudget, NetworkPolicy, Ingress, HttpRoute, Certificate].map((kind): Use => ({
    kind,
    writes: ['apply', 'delete'],
    onDemand: true,
  })),
  ...[ServiceAccount, Role, RoleBinding].map((kind): Use => ({
    kind,
    writes: ['apply'],
    setsOwners: true,
    onDemand: true,
  })),
  { kind: Event, fields: { reason: POD_REFUSED, 'involvedObject.kind': Job.kind }, mayLag: true },
  { kind: Pod, labels: { service: name } },
  { kind: NetworkAttachmentDefinition, onDemand: true },
  { kind: MariaDbDatabase, writes: ['apply', 'finalizers', 'delete'] },
  { kind: MariaDbAccount, writes: ['create', 'update', 'finalizers'], setsOwners: true },
  { kind: Topology, writes: ['finalizers'] },
];
