import { KeystoneApi } from '@plinth/api-keystone';
import { Lab } from '@plinth/lab';
import { NETWORK_KINDS, SimulatedNmstate } from '@plinth/lab-network';
import { HOST_PID, OPENSTACK_IMAGE, startFullLab } from '@plinth/lab-node';
import {
  OPENSTACK_KINDS,
  runOpenstack,
  SimulatedKeystone,
  SimulatedKubelet,
  SimulatedMariaDb,
  simulateMemcached,
} from '@plinth/lab-openstack';
import { addressTable } from './address-table';
import { applyExamples, EXAMPLES, waitForExamples } from './examples';

/** Where the examples are. */
const NAMESPACE = 'openstack';

export interface Options {
  readonly once: boolean;
  readonly node: boolean;
  readonly say: (message: string) => void;
  readonly signal: AbortSignal;
}

export function startLab({ node, say, signal }: Options): Promise<Lab> {
  const options = {
    crds: ['deploy/crds'],
    foreignKinds: [...new Set([...NETWORK_KINDS, ...OPENSTACK_KINDS])],
    say,
    signal,
  };
  return node ? startFullLab(options) : Lab.start(options);
}

/** The flags that point the keystone app at the real image, or at the simulated Keystone. */
async function keystoneFlags(lab: Lab, node: boolean): Promise<string[]> {
  if (node) return [`--default-image=${OPENSTACK_IMAGE}`];
  const keystone = await SimulatedKeystone.start(lab);
  await SimulatedKubelet.start(lab, keystone);
  return [keystone.resolveFlag([NAMESPACE])];
}

export async function demonstrate(lab: Lab, { once, node, say, signal }: Options): Promise<void> {
  say(
    `Starting netconfig and keystone. Simulated: nmstate, the MariaDB and Memcached operators${node ? '' : ', the kubelet and Keystone'}`,
  );
  const image = node ? OPENSTACK_IMAGE : undefined;
  await SimulatedNmstate.start(lab);
  await simulateMemcached(lab, image);
  const mariadb = await SimulatedMariaDb.start(lab, image);
  const apps = [
    await lab.startApp('netconfig'),
    await lab.startApp('keystone', { args: await keystoneFlags(lab, node) }),
  ];
  const failOrQuit = AbortSignal.any([signal, ...apps.map(({ ended }) => ended)]);

  say(`Applying ${EXAMPLES}`);
  await applyExamples(lab);
  await mariadb.provide(NAMESPACE);
  console.log(`\n${addressTable(await waitForExamples(lab, failOrQuit))}\n`);
  const url = (await lab.client.list(KeystoneApi)).items[0]?.status?.apiEndpoints?.public ?? '';
  if (image) {
    console.log(`Keystone is at ${url}. The openstack client logs in, and finds this catalog:\n`);
    console.log(
      `${await runOpenstack(lab, { namespace: NAMESPACE, image }, ['endpoint', 'list', '-c', 'Service Name', '-c', 'Interface', '-c', 'URL'])}\n`,
    );
  } else {
    console.log(`A simulated Keystone is at ${url}. "npm start -- --node" runs the real one.\n`);
  }
  if (once) return;

  console.log(`The lab stays up until Ctrl-C. Its logs are in ${lab.folder}. In another terminal:\n`);
  console.log(`  export KUBECONFIG=${lab.controlPlane.kubeconfig}`);
  console.log(
    `  ${node ? `nsenter --net -t ${process.env[HOST_PID] ?? ''} ` : ''}${lab.binaries('kubectl')} get osnetconfig,osnet,osipset,keystoneapi -A`,
  );
  if (!failOrQuit.aborted) await new Promise((resolve) => failOrQuit.addEventListener('abort', resolve));
  if (!signal.aborted) failOrQuit.throwIfAborted();
}
