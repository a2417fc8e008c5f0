import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { SERVICE_IMAGE } from '@plinth/lab-node';
import {
  OPENSTACK_KINDS,
  runOpenstack,
  SimulatedKeystone,
  SimulatedKubelet,
  SimulatedMariaDb,
  simulateMemcached,
} from '@plinth/lab-stand-ins';
import { type Setup, NAMESPACE, type StartedSetup, type Target } from '../setup';

/** Points the app at the real image, or at the simulated Keystone. */
async function runner({ lab, image }: Target): Promise<Pick<StartedSetup, 'flags' | 'kubelet'>> {
  if (image) return { flags: { 'default-image': SERVICE_IMAGE } };
  const keystone = await SimulatedKeystone.start(lab);
  return {
    flags: { resolve: keystone.resolutions([NAMESPACE]) },
    kubelet: await SimulatedKubelet.start(lab, keystone),
  };
}

async function show({ lab, image }: Target): Promise<string> {
  const url = (await lab.client.list(KeystoneApi)).items[0]?.status?.apiEndpoints?.public ?? '';
  if (!image) return `A simulated Keystone is at ${url}. "npm start -- --node" runs the real one.`;
  const columns = ['Service Name', 'Interface', 'URL'].flatMap((column) => ['-c', column]);
  const catalog = await runOpenstack(lab, { namespace: NAMESPACE, image }, ['endpoint', 'list', ...columns]);
  return `Keystone is at ${url}. The openstack client logs in, and finds this catalog:\n\n${catalog}`;
}

export const keystone: Setup = {
  app: 'keystone',
  foreignKinds: OPENSTACK_KINDS,
  awaited: [KeystoneApi, KeystoneService, KeystoneEndpoint],
  async begin(target) {
    const { lab, image } = target;
    await simulateMemcached(lab, image);
    const mariadb = await SimulatedMariaDb.start(lab, image);
    return {
      ...(await runner(target)),
      simulated: ['the MariaDB and Memcached operators', ...(image ? [] : ['the kubelet', 'Keystone'])],
      provide: () => mariadb.provide(NAMESPACE),
      show: () => show(target),
    };
  },
};
