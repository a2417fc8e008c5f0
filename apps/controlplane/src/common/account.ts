import { type KubeObject, Role, RoleBinding, ServiceAccount } from '@plinth/api-kubernetes';
import { apply, beside, createIfAbsent, type PolicyRule, type Reader, type Write } from '@plinth/runtime';

/** A service account with a Role and a RoleBinding of its name. A namespace's objects share it, so it has no owner. */
export interface Account {
  readonly name: string;
  readonly rules: readonly PolicyRule[];
}

export interface LiveAccount {
  readonly account: ServiceAccount | undefined;
  readonly role: Role | undefined;
  readonly binding: RoleBinding | undefined;
}

export async function readAccount(read: Reader, user: KubeObject, { name }: Account): Promise<LiveAccount> {
  const metadata = beside(user, name);
  const [account, role, binding] = await Promise.all([
    read.get(ServiceAccount, metadata),
    read.get(Role, metadata),
    read.get(RoleBinding, metadata),
  ]);
  return { account, role, binding };
}

export function accountWrites(
  user: KubeObject,
  { name, rules }: Account,
  { account, role, binding }: LiveAccount,
): Write[] {
  const metadata = beside(user, name);
  const granted = rules.map(({ apiGroups, resources, resourceNames, verbs }) => ({
    apiGroups: [...apiGroups],
    resources: [...resources],
    resourceNames: resourceNames && [...resourceNames],
    verbs: [...verbs],
  }));
  const grant = {
    metadata,
    roleRef: { apiGroup: Role.group, kind: Role.kind, name },
    subjects: [{ kind: ServiceAccount.kind, ...metadata }],
  };
  return [
    createIfAbsent(ServiceAccount, { metadata }, account),
    apply(Role, { metadata, rules: granted }, role),
    apply(RoleBinding, grant, binding),
  ];
}
