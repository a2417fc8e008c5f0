import { NAMESPACE_NAMES, suite } from '@plinth/lab/testing';
import { enforceCustomHost, SimulatedKeystone, SimulatedKubelet, SimulatedMariaDb } from '../src';

/** What a service needs in a lab without a node. */
export async function startServiceStandIns() {
  const { lab } = suite;
  suite.keystone = await SimulatedKeystone.start(lab);
  suite.kubelet = await SimulatedKubelet.start(lab, suite.keystone);
  suite.mariadb = await SimulatedMariaDb.start(lab);
  await enforceCustomHost(lab);
}

/** The keystone app, which finds the simulated Keystone in each test's namespace. */
export const startKeystoneApp = (...args) =>
  suite.lab.startApp('keystone', {
    args: [`--resolve=${suite.keystone.resolutions(NAMESPACE_NAMES)}`, ...args],
  });

/** Creates the namespace, with the database instance `openstack` and these objects. `cloud` is its simulated Keystone. */
export async function provision(ns, objects) {
  await ns.create();
  await suite.mariadb.provide(ns.namespace);
  await ns.put(...objects);
  return Object.assign(ns, { cloud: suite.keystone.cloud(ns.namespace) });
}
