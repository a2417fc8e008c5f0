import { HttpRoute } from '@plinth/api-openstack';
import { ControlPlanePool } from '@plinth/lab';
import { CERT_MANAGER_KINDS, MACHINE_KINDS, NETWORK_KINDS, OPENSTACK_KINDS } from '@plinth/lab-stand-ins';

/** The API servers that test files share. They have every CRD that an app can use. */
export const pool = new ControlPlanePool({
  crds: ['deploy/crds', 'deploy/optional-crds'],
  foreignKinds: [
    ...new Set([...NETWORK_KINDS, ...MACHINE_KINDS, ...OPENSTACK_KINDS, ...CERT_MANAGER_KINDS, HttpRoute]),
  ],
});
