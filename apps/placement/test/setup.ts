import { provision, startKeystoneApp, startServiceStandIns } from '@plinth/lab-stand-ins/testing';
import { nextNamespaceName, suite, useLab } from '@plinth/lab/testing';
import { externalKeystone, keystone, passwords } from './fixtures';
import { PlacementNamespace } from './placement-namespace';

export const startPlacement = (args = [], options = {}) =>
  suite.lab.startApp('placement', {
    args: ['--log-level=debug', '--default-image=placement:1', ...args],
    ...options,
  });

/** Starts the stand-ins and the keystone app, but not placement. */
export function usePlacementLab({ ownLab } = {}) {
  useLab({ ownLab });
  beforeAll(async () => {
    await startServiceStandIns();
    await startKeystoneApp();
  });
}

/** A new namespace with the database instance `openstack`, and these objects. */
export async function namespaceWith(...objects) {
  const ns = await provision(new PlacementNamespace(suite.lab, nextNamespaceName()), objects);
  const catalog = () =>
    Object.fromEntries(ns.cloud.all('endpoints').map((endpoint) => [endpoint.interface, endpoint.url]));
  return Object.assign(ns, { catalog });
}

/** One in which the keystone app deploys a Keystone too. */
export const cloudWith = (...objects) => namespaceWith(passwords(), keystone(), ...objects);

/** One whose Keystone is external, and so is ready without a database, Jobs or pods. */
export async function externalCloudWith(...objects) {
  const ns = await namespaceWith();
  suite.keystone.bootstrap(ns.namespace, 'admin', 'admin-pw-1');
  await ns.put(
    passwords(),
    externalKeystone(`http://keystone-internal.${ns.namespace}.svc:5000`),
    ...objects,
  );
  return ns;
}
