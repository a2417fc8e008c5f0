import { KeystoneApplicationCredential } from '@plinth/api-keystone';
import { object } from '@plinth/lab/testing';

export const AC = [KeystoneApplicationCredential, 'ac-placement'];
export const CONSUMER = 'openstack.org/placementapi-ac-consumer';
export const FOLLOWING = { auth: { applicationCredential: AC[1] } };

export function addCredential(ns) {
  ns.kinds.push(KeystoneApplicationCredential);
  const spec = {
    userName: 'placement',
    secret: 'osp-secret',
    passwordSelector: 'PlacementPassword',
    roles: ['service'],
  };
  return ns.put(object(...AC, { spec }));
}

/** Asks for a rotation as the docs tell a person to, and resolves to the new status. */
export async function rotate(ns) {
  const { acID } = (await ns.get(...AC)).status;
  const patch = JSON.stringify({ status: { expiresAt: '2001-01-01T00:00:00Z' } });
  await ns.kubectl('patch', 'appcred', AC[1], '--subresource=status', '--type=merge', '-p', patch);
  return (await ns.until(...AC, ({ status }) => expect(status.acID).not.toBe(acID))).status;
}

/** Waits until all pods have this Secret. */
export async function uses(ns, name) {
  await ns.until(ns.kind, ns.name, ({ status }) => expect(status?.applicationCredentialSecret).toBe(name));
  return ns.ready();
}
