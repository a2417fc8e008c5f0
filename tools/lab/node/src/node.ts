import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { Lab, type LabOptions, Supervised, until } from '@plinth/lab';
import { chartImageOf, hypervisorArchiveOf, TARGETS } from './hypervisor-images';
import {
  INSIDE,
  NEWEST_RELEASE,
  NODE_ADDRESS,
  nodeCache,
  OPENSTACK_IMAGE,
  PAUSE_IMAGE,
  POD_CIDR,
  type Release,
} from './layout';
import { releaseArchiveOf } from './release-images';

export const isInsideLab = (): boolean => process.env[INSIDE] !== undefined;

/** Runs containerd's own client on the node's containers and images. */
export const ctr = async (...args: string[]): Promise<string> =>
  (await promisify(execFile)(join(nodeCache().runtime, 'usr/bin/ctr'), ['--namespace=k8s.io', ...args]))
    .stdout;

const importedImages = async () => (await ctr('images', 'list', '--quiet')).split('\n');

/** Gives the node an image of the cache, unless it has one of that name. */
export async function importOnce(image: string): Promise<void> {
  if (!(await importedImages()).includes(image)) await ctr('images', 'import', nodeCache().archiveOf(image));
}

/** Gives the node today's image of a release, also under the chart's name. A label says which archive it came from. */
export async function importRelease(release: Release): Promise<void> {
  const { name, image } = release;
  const archive = releaseArchiveOf(release);
  if (!(await ctr('images', 'list', '--quiet', `name=="${image}",labels.archive=="${basename(archive)}"`))) {
    await ctr('images', 'import', archive);
    await ctr('images', 'label', image, `archive=${basename(archive)}`);
  }
  await ctr('images', 'tag', '--force', image, chartImageOf(`openstack-${name}`));
}

/** Gives the node vino-agent's and libvirt's images, under the chart's names. */
export async function importHypervisorImages(): Promise<void> {
  for (const target of TARGETS) await ctr('images', 'import', hypervisorArchiveOf(target));
}

/** A lab with one real node: scheduler, containerd, kubelet, kube-proxy and CoreDNS. Only inside `runInNamespaces`. */
export async function startFullLab(options: LabOptions): Promise<Lab> {
  if (!isInsideLab())
    throw new Error(
      'the full lab runs only in its own namespaces; use "npm run e2e" or "npm start -- --node"',
    );
  const lab = await Lab.start({ ...options, address: NODE_ADDRESS });
  try {
    await addNode(lab, options);
    return lab;
  } catch (error) {
    await lab.stop();
    throw error;
  }
}

async function addNode(lab: Lab, { say, signal }: LabOptions): Promise<void> {
  const cache = nodeCache();
  const { kubeconfig } = lab.controlPlane;
  const folders = [
    join(cache.kubernetes, 'bin'),
    join(cache.dns, 'bin'),
    join(cache.runtime, 'usr/bin'),
    join(cache.runtime, 'usr/sbin'),
  ];
  const env = { PATH: [...folders, process.env.PATH].join(':') };
  const signals = signal ? [signal] : [];
  const launch = (program: string, ...args: string[]) => {
    const child = new Supervised(program, args, { log: join(lab.folder, `${program}.log`), env });
    lab.onStop(() => child.stop());
    signals.push(child.ended);
  };
  const waitFor = <T>(check: () => Promise<T>) =>
    until(check, { signal: AbortSignal.any(signals), timeoutMs: 120_000 });
  const files = writeConfiguration(lab.folder, kubeconfig);

  say?.('Starting containerd');
  launch('containerd', '--config', files.containerd);
  const imported = await waitFor(importedImages);
  const built = [PAUSE_IMAGE, OPENSTACK_IMAGE].filter((name) => existsSync(cache.archiveOf(name)));
  for (const image of built.filter((name) => !imported.includes(name))) {
    say?.(`Importing ${image} (once)`);
    await ctr('images', 'import', cache.archiveOf(image));
  }
  if (existsSync(releaseArchiveOf(NEWEST_RELEASE))) await importRelease(NEWEST_RELEASE);

  say?.('Starting the kubelet, kube-proxy, the scheduler and CoreDNS');
  launch('kube-scheduler', `--kubeconfig=${kubeconfig}`, '--leader-elect=false', '--secure-port=0');
  launch(
    'kubelet',
    `--config=${files.kubelet}`,
    `--kubeconfig=${kubeconfig}`,
    `--node-ip=${NODE_ADDRESS}`,
    `--cert-dir=${lab.folder}`,
  );
  // With these at zero, it changes no kernel-wide setting.
  const hostSettings = [
    'oom-score-adj',
    'conntrack-max-per-core',
    'conntrack-tcp-timeout-established',
    'conntrack-tcp-timeout-close-wait',
  ];
  launch(
    'kube-proxy',
    `--kubeconfig=${kubeconfig}`,
    '--proxy-mode=nftables',
    `--cluster-cidr=${POD_CIDR}`,
    ...hostSettings.map((name) => `--${name}=0`),
  );
  launch('coredns', '-conf', files.coredns);
  await waitFor(() => lab.kubectl(['wait', '--for=condition=Ready', '--timeout=5s', 'node/lab']));
}

function writeConfiguration(folder: string, kubeconfig: string) {
  const cache = nodeCache();
  const write = (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  mkdirSync(join(folder, 'cni'));
  const ipam = { type: 'host-local', ranges: [[{ subnet: POD_CIDR }]], routes: [{ dst: '0.0.0.0/0' }] };
  const bridge = { type: 'bridge', bridge: 'cni0', isGateway: true, hairpinMode: true, ipam };
  write('cni/10-lab.conflist', JSON.stringify({ cniVersion: '1.0.0', name: 'lab', plugins: [bridge] }));

  const quoted = (...path: string[]) => JSON.stringify(join(...path));
  const containerd = [
    'version = 2',
    `root = ${quoted(cache.containerd)}`,
    '[plugins."io.containerd.internal.v1.opt"]',
    `path = ${quoted(folder, 'opt')}`,
    '[plugins."io.containerd.grpc.v1.cri"]',
    `sandbox_image = "${PAUSE_IMAGE}"`,
    ...['restrict_oom_score_adj', 'disable_apparmor', 'disable_hugetlb_controller'].map(
      (option) => `${option} = true`,
    ),
    `cni = { bin_dir = ${quoted(cache.runtime, 'usr/lib/cni')}, conf_dir = ${quoted(folder, 'cni')} }`,
  ];
  const kubelet = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    // Tolerable only because nothing outside the namespaces can reach it.
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    cgroupDriver: 'cgroupfs',
    containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
    clusterDNS: [NODE_ADDRESS],
    clusterDomain: 'cluster.local',
    resolvConf: '',
    volumePluginDir: join(folder, 'volume-plugins'),
    failSwapOn: false,
    oomScoreAdj: 0,
    maxOpenFiles: Number(
      /Max open files +\S+ +(\d+)/.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1] ?? 1024,
    ),
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'nodefs.available': '0%', 'imagefs.available': '0%' },
    // A default kubelet takes a minute or more to show a pod an edited Secret.
    syncFrequency: '5s',
  };
  return {
    containerd: write('containerd.toml', containerd.join('\n')),
    kubelet: write('kubelet.json', JSON.stringify(kubelet)),
    coredns: write(
      'Corefile',
      `.:53 {\n bind ${NODE_ADDRESS}\n kubernetes cluster.local {\n  kubeconfig ${kubeconfig} plinth-lab\n }\n}\n`,
    ),
  };
}
