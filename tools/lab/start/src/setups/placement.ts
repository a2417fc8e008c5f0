import { KeystoneEndpoint } from '@plinth/api-keystone';
import { CoreControlPlane, PlacementApi } from '@plinth/api-placement';
import { SERVICE_IMAGE } from '@plinth/lab-node';
import { OPENSTACK_KINDS, runOpenstack } from '@plinth/lab-stand-ins';
import { type Setup, NAMESPACE, type Target } from '../setup';

async function show({ lab, image }: Target): Promise<string> {
  const registered = await lab.client.get(KeystoneEndpoint, { namespace: NAMESPACE, name: 'placement' });
  const url = registered?.spec.endpoints.public ?? '';
  if (!image) return `Placement is in its catalog, at ${url}.`;
  const create = ['resource', 'provider', 'create', 'compute-0', '-c', 'name', '-c', 'uuid'];
  const provider = await runOpenstack(lab, { namespace: NAMESPACE, image }, create);
  return `Placement is at ${url}. The client creates a resource provider there:\n\n${provider}`;
}

/** It uses the keystone setup's database and kubelet. */
export const placement: Setup = {
  app: 'placement',
  foreignKinds: OPENSTACK_KINDS,
  awaited: [CoreControlPlane, PlacementApi],
  begin: (target) =>
    Promise.resolve({
      flags: target.image ? { 'default-image': SERVICE_IMAGE } : undefined,
      simulated: [],
      show: () => show(target),
    }),
};
