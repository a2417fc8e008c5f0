import { Event, Lease } from '@plinth/api-kubernetes';
import type { AppParts } from './app';
import type { Write } from './write';

export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

const VERBS: Record<Exclude<Write['type'], 'invoke'>, readonly string[]> = {
  apply: ['create', 'patch'],
  create: ['create'],
  update: ['update'],
  finalizers: ['patch'],
  delete: ['delete'],
};

const READ = ['get', 'list', 'watch'];

const rule = (group: string, resource: string, verbs: readonly string[]): PolicyRule => ({
  apiGroups: [group],
  resources: [resource],
  verbs: [...new Set(verbs)].sort(),
});

/** The RBAC rules that an app needs for the objects that it manages. */
export function permissionsOf({ uses, controllers, grants = [] }: AppParts): PolicyRule[] {
  const perKind = uses.flatMap(({ kind, writes = [], actions = [] }) => {
    const controller = controllers.find((candidate) => candidate.kind === kind);
    const hasFinalizer = (controller?.finalizers.length ?? 0) > 0;
    return [
      rule(kind.group, kind.plural, [
        ...READ,
        ...writes.flatMap((type) => VERBS[type]),
        ...(hasFinalizer ? VERBS.finalizers : []),
      ]),
      ...actions.map(({ group, name }) => rule(group, `${kind.plural}/${name}`, ['update'])),
      ...(controller ? [rule(kind.group, `${kind.plural}/status`, ['update'])] : []),
      // Clusters that check owner references, as OpenShift does, ask for this before an owner may be named.
      ...(controller ? [rule(kind.group, `${kind.plural}/finalizers`, ['update'])] : []),
    ];
  });
  return [...perKind, ...grants, rule(Event.group, Event.plural, ['create'])];
}

/** What an app needs in the namespace of its Leases. */
export const leasePermissions: readonly PolicyRule[] = [
  rule(Lease.group, Lease.plural, [...READ, 'create', 'update']),
];
