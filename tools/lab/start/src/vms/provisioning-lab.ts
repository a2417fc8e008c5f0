import { join } from 'node:path';
import { Node } from '@plinth/api-kubernetes';
import { condaTool, type Lab, type LabOptions, runToEnd, SYSTEM_NAMESPACE } from '@plinth/lab';
import {
  buildAppImages,
  importHypervisorImages,
  IRONIC_URL,
  startFullLab,
  startIronic,
} from '@plinth/lab-node';
import {
  MACHINE_KINDS,
  NETWORK_KINDS,
  SimulatedBaremetalOperator,
  SimulatedNmstate,
} from '@plinth/lab-stand-ins';
import { EXAMPLES } from '../examples';
import { NAMESPACE } from '../setup';
import { RUNTIME_NAMESPACE } from '../setups/vino-bmh';
import { UNCHANGED_EXAMPLES } from './manifests';
import { SshClient } from './ssh';

type Options = Pick<LabOptions, 'say' | 'signal'>;

export interface Provisioning {
  readonly operator: SimulatedBaremetalOperator;
  /** Its key is in the Secret that the example BaremetalSet names. */
  readonly ssh: SshClient;
}

/** A full lab without Plinth's CRDs, which the chart brings. */
export const startProvisioningLab = (options: Options = {}): Promise<Lab> =>
  startFullLab({ ...options, foreignKinds: [...NETWORK_KINDS, ...MACHINE_KINDS] });

async function installPlinth(lab: Lab, signal: AbortSignal | undefined): Promise<void> {
  await Promise.all([
    buildAppImages(lab, ['netconfig', 'controlplane', 'vino-bmh', 'image-server']),
    importHypervisorImages(),
  ]);
  const values = [
    'keystone.enabled=false',
    'placement.enabled=false',
    `controlplane.flags.host-namespace=${RUNTIME_NAMESPACE}`,
  ];
  const install = [
    'install',
    'plinth',
    'deploy/chart',
    `--namespace=${SYSTEM_NAMESPACE}`,
    '--create-namespace',
  ];
  await runToEnd(await condaTool('helm'), [...install, '--wait', `--set=${values.join()}`], {
    log: join(lab.folder, 'helm.log'),
    env: { HOME: lab.folder, KUBECONFIG: lab.controlPlane.kubeconfig },
    signal,
  });
}

/** Makes the node a hypervisor with Ironic and Plinth's chart, and applies all examples but the Vino and its set. */
export async function prepareProvisioning(lab: Lab, { say, signal }: Options = {}): Promise<Provisioning> {
  say?.("Starting Ironic, and installing Plinth's chart. Simulated: baremetal-operator, nmstate");
  const labels = { 'example.com/hypervisor': 'true', 'example.com/rack': 'r1' };
  const [operator, ssh] = await Promise.all([
    SimulatedBaremetalOperator.start(lab, IRONIC_URL),
    SshClient.create(lab),
    SimulatedNmstate.start(lab),
    startIronic(lab, signal),
    installPlinth(lab, signal),
    lab.client.mergePatch(Node, { name: 'lab' }, { metadata: { labels } }),
  ]);
  const files = [`${EXAMPLES}/00-namespace.yaml`, ...UNCHANGED_EXAMPLES];
  await lab.kubectl(['apply', ...files.map((file) => `--filename=${file}`)]);
  await lab.kubectl([
    'create',
    'secret',
    'generic',
    'osp-controlplane-ssh-keys',
    `--namespace=${NAMESPACE}`,
    `--from-file=authorized_keys=${ssh.publicKeyFile}`,
  ]);
  return { operator, ssh };
}
