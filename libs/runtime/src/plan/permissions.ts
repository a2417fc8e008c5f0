import { Event, Lease } from '@plinth/api-kubernetes';
import type { Controller } from './controller';
import type { Use } from './use';
import type { Write } from './write';

export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

/** The parts of an app from which its rights follow. */
interface Parts {
  readonly uses: readonly Use[];
  readonly controllers: readonly Controller[];
  readonly grants?: readonly PolicyRule[];
}

const VERBS: Record<Exclude<Write['type'], 'invoke'>, readonly string[]> = {
  apply: ['create', 'patch'],
  create: ['create'],
  update: ['update'],
  finalizers: ['patch'],
  annotations: ['patch'],
  delete: ['delete'],
};

const READ = ['get', 'list', 'watch'];

const rule = (group: string, resource: string, verbs: readonly string[]): PolicyRule => ({
  apiGroups: [group],
  resources: [resource],
  verbs: [...new Set(verbs)].sort(),
});

function rulesFor(use: Use, { controllers }: Parts): PolicyRule[] {
  const { kind, writes = [], actions = [], subresources = {} } = use;
  const controller = controllers.find((candidate) => candidate.kind === kind);
  const hasFinalizer = (controller?.finalizers.length ?? 0) > 0;
  return [
    rule(kind.group, kind.plural, [
      ...READ,
      ...writes.flatMap((type) => VERBS[type]),
      ...(use.setsOwners ? VERBS.delete : []),
      ...(hasFinalizer ? VERBS.finalizers : []),
      ...(controller?.annotates ? VERBS.annotations : []),
    ]),
    ...Object.entries(subresources).map(([name, verbs]) => rule(kind.group, `${kind.plural}/${name}`, verbs)),
    ...actions.map(({ group, name }) => rule(group, `${kind.plural}/${name}`, ['update'])),
    ...(controller ? [rule(kind.group, `${kind.plural}/status`, ['update'])] : []),
    // Clusters that check owner references, as OpenShift does, ask for this before an owner may be named.
    ...(controller ? [rule(kind.group, `${kind.plural}/finalizers`, ['update'])] : []),
  ];
}

const besideKinds = ({ grants = [] }: Parts) => [...grants, rule(Event.group, Event.plural, ['create'])];

/** The RBAC rules that an app needs for the objects that it manages. */
export const permissionsOf = (parts: Parts): PolicyRule[] => [
  ...parts.uses.flatMap((use) => rulesFor(use, parts)),
  ...besideKinds(parts),
];

/** The same rules, by where an app that is limited to `--namespaces` needs each. */
export function scopedPermissions(parts: Parts) {
  const cluster: PolicyRule[] = [];
  const managed: PolicyRule[] = [];
  const named = new Map<string, PolicyRule[]>();
  for (const use of parts.uses) {
    const rulesIn = (namespace?: string) => {
      if (use.writesOnlyIn === undefined || use.writesOnlyIn === namespace) return rulesFor(use, parts);
      return rulesFor({ kind: use.kind, writes: namespace === undefined ? use.writesInManaged : [] }, parts);
    };
    if (!use.kind.namespaced) cluster.push(...rulesIn());
    else if (!use.namespaces) managed.push(...rulesIn());
    for (const namespace of new Set(use.namespaces ?? use.alsoIn))
      named.set(namespace, [...(named.get(namespace) ?? []), ...rulesIn(namespace)]);
  }
  return { cluster, managed: [...managed, ...besideKinds(parts)], named };
}

/** What an app needs in the namespace of its Leases. */
export const leasePermissions: readonly PolicyRule[] = [
  rule(Lease.group, Lease.plural, [...READ, 'create', 'update']),
];
