import { isTerminating, Namespace } from '@plinth/api-kubernetes';
import { borrowLab, isWrite, Lab } from '../src';

/** Passwords in fixtures end in `-pw-<digit>`. */
const SECRETS = /-pw-\d|PRIVATE KEY/;

/** What the tests of a file share: the `lab`, and the apps and stand-ins that its set-up adds. */
export const suite = {
  lab: undefined,
  /** The requests that tests cause to be forbidden on purpose. */
  expectedRefusals: [],
  /** The length of the audit log when a test restarted the API server. */
  restartedAt: undefined,
};

/**
 * Gives the test file a cluster, and fails the file if an app was refused a request or logged a secret.
 * The cluster has every CRD, and is on an API server from the pool. With `ownLab`, the options of `Lab.start`,
 * the file starts an API server of its own: to restart it, or to have other CRDs.
 */
export function useLab({ ownLab } = {}) {
  beforeAll(async () => {
    suite.lab = await (ownLab ? Lab.start(ownLab) : borrowLab());
  }, 600_000);

  afterAll(async () => {
    const { lab } = suite;
    if (!lab) return;
    try {
      expect(await refusals(lab)).toMatchObject(suite.expectedRefusals);
      for (const app of lab.apps) expect(app.output()).not.toMatch(SECRETS);
    } finally {
      await lab.stop();
    }
  });
}

/** Leaves out the 403s of a namespace that is being deleted, and of a restarted server that has not loaded the roles. */
async function refusals(lab) {
  const { items } = await lab.client.list(Namespace);
  const active = new Set(items.filter((each) => !isTerminating(each)).map(({ metadata }) => metadata.name));
  const wasDeleted = (name) => created.has(name) && !active.has(name);
  return lab
    .audit()
    .slice(0, suite.restartedAt)
    .filter(({ code, namespace }) => code === 403 && !wasDeleted(namespace));
}

const created = new Set();

export async function createNamespace(lab, name, labels) {
  created.add(name);
  await lab.client.create(Namespace, { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
  return name;
}

let count = 0;

/** The names of a file's namespaces, in the order in which `nextNamespaceName` gives them. */
export const NAMESPACE_NAMES = Array.from({ length: 100 }, (_, index) => `test-${index + 1}`);

export function nextNamespaceName() {
  if (count === NAMESPACE_NAMES.length) throw new Error(`a test file has only ${count} namespaces`);
  return NAMESPACE_NAMES[count++];
}

/** Every write of the apps so far, Leases aside. */
export const writes = () =>
  suite.lab.audit().filter((request) => isWrite(request) && request.resource !== 'leases');
