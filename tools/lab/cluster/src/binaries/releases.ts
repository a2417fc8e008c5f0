export const KUBERNETES_VERSION = '1.34.3';
const ETCD_VERSION = '3.6.5';

export const PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'] as const;
export type Program = (typeof PROGRAMS)[number];

export const CONDA_PACKAGES = [
  `kubernetes-server=${KUBERNETES_VERSION}`,
  `kubernetes-client=${KUBERNETES_VERSION}`,
  'etcd',
];

/** A gzipped tar archive that holds some of the programs. */
export interface Release {
  readonly url: string;
  readonly algorithm: 'sha256' | 'sha512';
  readonly checksum: string;
}

// Kubernetes' checksums are those of its CHANGELOG-1.34.md. etcd's are those that Kubespray pins.
const CHECKSUMS = new Map([
  [
    'linux-amd64',
    {
      kubernetes:
        '6dacc62cf3def4873c680bd308fa88eb0ee857e4ca4e19723921172f7e6d4f7f774ea7742d59fa051807856896affb4fe86e55fc2612e2c3f729e5e10cde3200',
      etcd: '66bad39ed920f6fc15fd74adcb8bfd38ba9a6412f8c7852d09eb11670e88cac3',
    },
  ],
  [
    'linux-arm64',
    {
      kubernetes:
        '788e89509219b22e08ec436bc4ba39ccf47237b78253bdb26b1d2287c22d2edabacb8f2102d657fd259e3c7d2d2b671ba33ca60383beabd480873bcc30773d7b',
      etcd: '7010161787077b07de29b15b76825ceacbbcedcb77fe2e6832f509be102cab6b',
    },
  ],
]);

export const thisPlatform = (): string =>
  `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;

/** The projects' own releases. Empty where Kubernetes publishes no server, as for macOS. */
export function officialReleases(platform: string): Release[] {
  const checksums = CHECKSUMS.get(platform);
  if (!checksums) return [];
  return [
    {
      url: `https://github.com/etcd-io/etcd/releases/download/v${ETCD_VERSION}/etcd-v${ETCD_VERSION}-${platform}.tar.gz`,
      algorithm: 'sha256',
      checksum: checksums.etcd,
    },
    {
      url: `https://dl.k8s.io/v${KUBERNETES_VERSION}/kubernetes-server-${platform}.tar.gz`,
      algorithm: 'sha512',
      checksum: checksums.kubernetes,
    },
  ];
}
