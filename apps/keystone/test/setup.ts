import { simulateMemcached } from '@plinth/lab-stand-ins';
import {
  provision,
  ServiceNamespace,
  startKeystoneApp,
  startServiceStandIns,
} from '@plinth/lab-stand-ins/testing';
import { nextNamespaceName, suite, useLab } from '@plinth/lab/testing';
import { login, passwords, standalone, SUBJECT } from './fixtures';

export const startKeystone = async (...args) =>
  (suite.app = await startKeystoneApp('--log-level=debug', ...args));

export function useKeystone({ args = [], ownLab } = {}) {
  useLab({ ownLab });
  beforeAll(async () => {
    await startServiceStandIns();
    await simulateMemcached(suite.lab);
    await startKeystone(...args);
  });
}

/** A new namespace with the database instance `openstack`, and these objects. */
export const namespaceWith = (...objects) =>
  provision(new ServiceNamespace(suite.lab, nextNamespaceName(), SUBJECT), objects);

/** One with a KeystoneAPI that is ready, and needs no other operator. */
export async function readyNamespace(spec = {}, ...objects) {
  const ns = await namespaceWith(passwords(), login(), standalone(spec), ...objects);
  await ns.ready();
  return ns;
}
