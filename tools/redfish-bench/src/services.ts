// The two Redfish services, on one libvirt.
import { readFileSync } from 'node:fs';
import { complete, Node, Pod, Secret, secretValue } from '@plinth/api-kubernetes';
import { AGENT_PATHS, AGENT_PORTS, Hypervisor, Vino, type VmStatus } from '@plinth/api-vino';
import { isReady } from '@plinth/conditions';
import { type Lab, until } from '@plinth/lab';
import { ctr, importHypervisorImages, importOnce, NODE_ADDRESS, SUSHY_TOOLS_IMAGE } from '@plinth/lab-node';
import { installVinoAgent, SimulatedMetal3 } from '@plinth/lab-stand-ins';
import { RUNTIME_NAMESPACE as namespace } from '@plinth/lab-start';
import { Redfish } from './redfish';

const VINO = { namespace: 'default', name: 'bench' };
const LOGIN = { username: 'admin', password: 'benchmark' };
const SUSHY_PORT = 8010;

const setOf = (count: number) => ({
  name: 'vm',
  count,
  memoryMiB: 128,
  diskGiB: 1,
  firmware: 'bios' as const,
  networkInterfaces: [{ name: 'eth0', network: 'boot' }],
});

export const setCount = (lab: Lab, count: number): Promise<unknown> =>
  lab.client.mergePatch(Vino, VINO, { spec: { nodes: [setOf(count)] } });

export function readyVms({ client }: Lab, signal: AbortSignal): Promise<readonly VmStatus[]> {
  return until(
    async () => {
      const vino = await client.get(Vino, VINO);
      if (!vino || !isReady(vino)) throw new Error(`the Vino is not ready: ${JSON.stringify(vino?.status)}`);
      return (await client.get(Hypervisor, { namespace, name: 'lab' }))?.status?.vms ?? [];
    },
    { timeoutMs: 300_000, signal },
  );
}

export async function startAgent(lab: Lab, count: number, signal: AbortSignal): Promise<Redfish> {
  const labels = { hypervisor: 'true' };
  await Promise.all([
    importHypervisorImages(),
    installVinoAgent(lab),
    SimulatedMetal3.start(lab),
    lab.client.mergePatch(Node, { name: 'lab' }, { metadata: { labels } }),
  ]);
  await lab.startApp('vino-bmh');
  const range = { staticAllocationStart: '10.23.0.10', staticAllocationStop: '10.23.0.250' };
  const spec = {
    nodeSelector: { matchLabels: labels },
    bmcCredentials: LOGIN,
    accelerator: 'emulation' as const,
    networks: [{ name: 'boot', subnet: '10.23.0.0/22', ...range }],
    nodes: [setOf(count)],
  };
  await lab.client.create(Vino, complete(Vino, { metadata: VINO, spec }));
  await readyVms(lab, signal);
  const ca = await lab.client.get(Secret, { namespace, name: 'default-bench-ca' });
  return new Redfish(`https://${NODE_ADDRESS}:${AGENT_PORTS.https}`, {
    ca: (ca && secretValue(ca, 'ca.crt')) ?? '',
    credentials: `${LOGIN.username}:${LOGIN.password}`,
  });
}

/** At its quickest: with neither TLS nor a password. */
export async function startSushyTools(lab: Lab): Promise<Redfish> {
  await importOnce(SUSHY_TOOLS_IMAGE);
  const libvirt = (await lab.client.list(Pod, { namespace })).items.find(({ spec }) =>
    spec?.containers.some(({ name }) => name === 'libvirt'),
  );
  const mount = libvirt?.spec?.containers[0]?.volumeMounts?.find(
    ({ mountPath }) => mountPath === AGENT_PATHS.socket,
  );
  const args = [
    `--libvirt-uri=qemu+unix:///system?socket=${AGENT_PATHS.socket}/libvirt-sock`,
    `--interface=${NODE_ADDRESS}`,
    `--port=${SUSHY_PORT}`,
  ];
  const spec = {
    hostNetwork: true,
    serviceAccountName: 'vino-agent',
    containers: [
      {
        name: 'sushy-tools',
        image: SUSHY_TOOLS_IMAGE,
        command: ['sushy-emulator', ...args],
        volumeMounts: [mount],
      },
    ],
    volumes: libvirt?.spec?.volumes?.filter(({ name }) => name === mount?.name),
  };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: 'sushy-tools' }, spec };
  await lab.kubectl(['create', '-f', '-'], [pod]);
  return new Redfish(`http://${NODE_ADDRESS}:${SUSHY_PORT}`);
}

/** The resident memory of all the processes in a container. */
export async function residentMiB(container: 'agent' | 'sushy-tools'): Promise<number> {
  const id = await ctr(
    'containers',
    'list',
    '--quiet',
    `labels."io.kubernetes.container.name"==${container}`,
  );
  const running = await ctr('tasks', 'list', '--quiet');
  const task = id.split('\n').find((each) => each && running.includes(each)) ?? '';
  const pids = (await ctr('tasks', 'ps', task)).match(/^\d+/gm) ?? [];
  const kibOf = (pid: string) =>
    Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  return pids.reduce((sum, pid) => sum + kibOf(pid), 0) / 1024;
}
