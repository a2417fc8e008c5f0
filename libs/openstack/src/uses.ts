import {
  ConfigMap,
  Deployment,
  Job,
  Pod,
  PodDisruptionBudget,
  Role,
  RoleBinding,
  Secret,
  Service,
  ServiceAccount,
} from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { MariaDbAccount, MariaDbDatabase, Topology } from '@plinth/api-openstack';
import type { Use } from '@plinth/runtime';
import type { Profile } from './service';

/** The kinds that this library reads and writes, with the `further` writes that an app makes to them. */
export const usesOf = (profile: Profile, further: readonly Pick<Use, 'kind' | 'writes'>[] = []): Use[] =>
  sharedUses(profile).map((use) => {
    const writes = further.find(({ kind }) => kind === use.kind)?.writes ?? [];
    return { ...use, writes: [...(use.writes ?? []), ...writes] };
  });

/** Built-in kinds are mostly other people's, so they are held on demand. */
const sharedUses = ({ name }: Profile): Use[] => [
  { kind: Secret, writes: ['apply', 'create', 'update'], onDemand: true },
  { kind: ConfigMap, writes: ['create', 'update'], onDemand: true },
  { kind: Job, writes: ['create', 'update', 'delete'], onDemand: true, followed: true },
  { kind: Deployment, writes: ['apply'], onDemand: true, followed: true },
  ...[Service, PodDisruptionBudget].map((kind): Use => ({
    kind,
    writes: ['apply', 'delete'],
    onDemand: true,
  })),
  ...[ServiceAccount, Role, RoleBinding].map((kind): Use => ({
    kind,
    writes: ['apply'],
    onDemand: true,
  })),
  { kind: Pod, labels: { service: name } },
  { kind: NetworkAttachmentDefinition, onDemand: true },
  { kind: MariaDbDatabase, writes: ['apply', 'finalizers', 'delete'] },
  { kind: MariaDbAccount, writes: ['create', 'update', 'finalizers'] },
  { kind: Topology, writes: ['finalizers'] },
];
