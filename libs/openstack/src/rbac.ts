import { Role, RoleBinding, ServiceAccount } from '@plinth/api-kubernetes';
import { beside, ensure, type Reader, type Step } from '@plinth/runtime';
import { ownedMetadata, type Subject } from './service/subject';

/** The pods' only right. It matters on OpenShift alone, which otherwise refuses their fixed user id. */
export const POD_RULE = {
  apiGroups: ['security.openshift.io'],
  resources: ['securitycontextconstraints'],
  resourceNames: ['anyuid', 'nonroot-v2'],
  verbs: ['use'],
};

export const serviceAccountName = ({ profile, owner }: Subject): string =>
  `${profile.name}-${owner.metadata.name}`;

export interface RbacInputs {
  readonly account: ServiceAccount | undefined;
  readonly role: Role | undefined;
  readonly binding: RoleBinding | undefined;
}

export async function gatherRbac(subject: Subject, read: Reader): Promise<RbacInputs> {
  const ref = (suffix: string) => beside(subject.owner, serviceAccountName(subject) + suffix);
  const [account, role, binding] = await Promise.all([
    read.get(ServiceAccount, ref('')),
    read.get(Role, ref('-role')),
    read.get(RoleBinding, ref('-rolebinding')),
  ]);
  return { account, role, binding };
}

export function planRbac(subject: Subject, { account, role, binding }: RbacInputs): Step[] {
  const name = serviceAccountName(subject);
  const metadata = (suffix: string) => ownedMetadata(subject, name + suffix);
  const grant = {
    metadata: metadata('-rolebinding'),
    roleRef: { apiGroup: Role.group, kind: Role.kind, name: `${name}-role` },
    subjects: [{ kind: ServiceAccount.kind, ...beside(subject.owner, name) }],
  };
  return [
    {
      id: 'ServiceAccountReady',
      ...ensure(subject.owner, ServiceAccount, { metadata: metadata('') }, account),
    },
    {
      id: 'RoleReady',
      ...ensure(subject.owner, Role, { metadata: metadata('-role'), rules: [POD_RULE] }, role),
    },
    { id: 'RoleBindingReady', ...ensure(subject.owner, RoleBinding, grant, binding) },
  ];
}
