import { findCondas, findProgram } from '@plinth/lab';

export interface Host {
  readonly platform: string;
  readonly uid: number | undefined;
  readonly path: readonly string[];
}

export const thisHost = (): Host => ({
  platform: process.platform,
  uid: process.getuid?.(),
  path: [...(process.env.PATH?.split(':') ?? []), '/usr/sbin', '/sbin'],
});

/** The Debian package of each program that the lab runs from the host. */
const SYSTEM_PACKAGES = {
  unshare: 'util-linux',
  ip: 'iproute2',
  nft: 'nftables',
  iptables: 'iptables',
  conntrack: 'conntrack',
  mmdebstrap: 'mmdebstrap',
  buildah: 'buildah',
  pip3: 'python3-pip',
  ssh: 'openssh-client',
  curl: 'curl',
};

/** Why the full lab cannot run on this host, if so. */
export function obstacle({ platform, uid, path }: Host): string | undefined {
  if (platform !== 'linux') return `it needs Linux, and this is ${platform}`;
  if (uid !== 0) return 'it needs root, to make namespaces and cgroups for a kubelet';
  if (!findProgram('apt-get', path)) return "it needs apt-get, as it is built from Debian's packages";
  if (findCondas(path).length === 0)
    return 'it needs micromamba, mamba or conda, to install the kubelet and CoreDNS';
  return undefined;
}

export const missingPackages = ({ path }: Host): string[] =>
  Object.entries(SYSTEM_PACKAGES).flatMap(([program, name]) => (findProgram(program, path) ? [] : name));

/** Throws unless system packages may be installed. `ask` is undefined where there is no terminal. */
export async function obtainConsent(
  packages: readonly string[],
  { given, ask }: { given: boolean; ask: ((question: string) => Promise<string>) | undefined },
): Promise<void> {
  const names = packages.join(' ');
  if (given || /^y(es)?$/i.test((await ask?.(`Install the system packages ${names}? [y/N] `))?.trim() ?? ''))
    return;
  throw new Error(`the full lab needs the system packages ${names}; install them, or pass --yes`);
}
