import type { BridgeSpec } from '@plinth/api-vino';
import { AGENT_FOLDER } from './state';

export const leaseFileOf = (bridge: string): string => `${AGENT_FOLDER}/${bridge}.leases`;

/**
 * The arguments of a bridge's dnsmasq. It answers only the node's own VMs, since the bridge may be joined to a network
 * with other machines. UEFI firmware cannot read a script, so it is first given iPXE over TFTP.
 */
export const dnsmasqArguments = (
  { name, dhcp }: BridgeSpec,
  macs: readonly string[],
  bootUrl: string | undefined,
): string[] => [
  '--keep-in-foreground',
  '--conf-file=/dev/null',
  '--pid-file',
  '--log-facility=-',
  '--port=0',
  '--bind-dynamic',
  `--interface=${name}`,
  '--except-interface=lo',
  `--dhcp-leasefile=${leaseFileOf(name)}`,
  '--dhcp-ignore=tag:!known',
  '--dhcp-ignore-clid',
  '--no-ping',
  ...macs.map((mac) => `--dhcp-host=${mac},set:vm`),
  ...dhcp.flatMap(({ start, stop, netmask, dnsServers }, index) => [
    `--dhcp-range=set:range${index},${start},${stop},${netmask}`,
    `--dhcp-option=${[`tag:range${index}`, 'option:dns-server', ...dnsServers].join(',')}`,
  ]),
  ...(bootUrl === undefined
    ? []
    : [
        `--enable-tftp=${name}`,
        '--tftp-root=/usr/lib/ipxe',
        '--dhcp-match=set:ipxe,175',
        '--dhcp-boot=tag:!ipxe,snponly.efi',
        `--dhcp-boot=tag:ipxe,${bootUrl}`,
      ]),
];
