import { Lab } from '@plinth/lab';
import {
  aggregate,
  CERT_MANAGER_KINDS,
  SimulatedCertManager,
  SimulatedKeystone,
  SimulatedKubelet,
  SimulatedKubeVirt,
  SimulatedMariaDb,
  SimulatedMetal3,
  SimulatedNmstate,
  SimulatedNodes,
  simulateMemcached,
} from '@plinth/lab-stand-ins';
import { FOREIGN_KINDS } from '@plinth/lab-start';

export type StandIns = Awaited<ReturnType<typeof startStandIns>>;

export const startLab = (signal?: AbortSignal): Promise<Lab> =>
  Lab.start({
    crds: ['deploy/crds', 'deploy/optional-crds'],
    foreignKinds: [...FOREIGN_KINDS, ...CERT_MANAGER_KINDS],
    signal,
  });

/** Everyone else's operators, simulated. */
export async function startStandIns(lab: Lab) {
  const keystone = await SimulatedKeystone.start(lab);
  const kubevirt = await SimulatedKubeVirt.start(lab);
  const [mariadb, nodes] = await Promise.all([
    SimulatedMariaDb.start(lab),
    SimulatedNodes.start(lab),
    SimulatedKubelet.start(lab, keystone),
    SimulatedNmstate.start(lab),
    SimulatedMetal3.start(lab),
    SimulatedCertManager.start(lab),
    simulateMemcached(lab),
    aggregate(lab, kubevirt),
  ]);
  return { keystone, kubevirt, mariadb, nodes };
}
