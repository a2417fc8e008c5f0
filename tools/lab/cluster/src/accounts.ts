import { isRecord } from '@plinth/api-kubernetes';
import type { ApiClient } from '@plinth/runtime';
import { SYSTEM_NAMESPACE } from './audit';
import { until } from './until';

const RBAC = 'rbac.authorization.k8s.io';
const YEAR_SECONDS = 365 * 24 * 3600;

/** A service account, bound to the roles that `deploy/rbac` holds for these apps. */
export function accountManifests(name: string, apps: readonly string[], leaseNamespace: string): object[] {
  const binding = (kind: string, role: string, namespace?: string) => ({
    apiVersion: `${RBAC}/v1`,
    kind,
    metadata: { name: apps.length > 1 ? `${name}.${role}` : role, namespace },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [{ kind: 'ServiceAccount', name, namespace: SYSTEM_NAMESPACE }],
  });
  return [
    ...[...new Set([SYSTEM_NAMESPACE, leaseNamespace])].map((namespace) => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: namespace },
    })),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: SYSTEM_NAMESPACE } },
    ...apps.map((app) => binding('ClusterRoleBinding', `plinth-${app}`)),
    ...apps.map((app) => binding('RoleBinding', `plinth-${app}-lease`, leaseNamespace)),
  ];
}

/** A token for the account, once the API server honours its last binding. */
export async function issueToken(admin: ApiClient, name: string, leaseNamespace: string): Promise<string> {
  const post = async (path: string, spec: object) => {
    const reply = await admin.request({ method: 'POST', path, body: { spec } });
    return isRecord(reply) && isRecord(reply.status) ? reply.status : {};
  };
  await until(async () => {
    const { allowed } = await post('/apis/authorization.k8s.io/v1/subjectaccessreviews', {
      user: `system:serviceaccount:${SYSTEM_NAMESPACE}:${name}`,
      resourceAttributes: {
        namespace: leaseNamespace,
        verb: 'create',
        group: 'coordination.k8s.io',
        resource: 'leases',
      },
    });
    if (allowed !== true) throw new Error(`the roles of ${name} are not in effect`);
  });
  const { token } = await post(`/api/v1/namespaces/${SYSTEM_NAMESPACE}/serviceaccounts/${name}/token`, {
    expirationSeconds: YEAR_SECONDS,
  });
  return String(token);
}
