// A node's Hypervisor: what its agent is to make and to delete.
import type { BareMetalHost } from '@plinth/api-machines';
import {
  BOOT_URL,
  currentStatusOf,
  type Hypervisor,
  type HypervisorSpec,
  type VmSpec,
} from '@plinth/api-vino';
import { isInUse } from '../in-use';
import type { Inputs } from '../inputs';
import type { Addressing, Host } from '../ledger/addressing';
import { authorityNameOf, hostNameOf, keyOf } from '../names';
import { isPlainHttp } from '../render/bmc-address';
import type { Credentials } from '../spec/credentials';
import { authorityIn } from './authority';
import { bridgeNameOf, renderBridges } from './bridges';
import { nodeCertificate } from './certificates';
import { bootUrlOf, type Design } from './design';
import type { Hardware } from './hardware';
import { acceptedCredentials } from './passwords';

/** A machine that is in use keeps its hardware, as a real one would. */
function hardwareFor(
  wanted: Hardware,
  host: BareMetalHost | undefined,
  before: VmSpec | undefined,
): Hardware {
  if (!host || !isInUse(host)) return wanted;
  if (!before) return { ...wanted, firmware: host.spec?.bootMode === 'legacy' ? 'bios' : 'uefi' };
  const { cpus, memoryMiB, firmware, disks } = before;
  return { cpus, memoryMiB, firmware, disks };
}

function renderVm(
  { name, vm, ports, bootMac }: Host,
  design: Design,
  live: Hypervisor | undefined,
  inputs: Inputs,
): VmSpec[] {
  const host = inputs.hosts.get(name);
  const wanted = design.hardware.get(vm.set);
  if (!wanted) return [];
  const before = live?.spec.vms.find((each) => each.name === vm.name);
  const hostsMac = host?.spec?.bootMACAddress?.toLowerCase();
  const boot = ports.find(({ mac }) => mac.toLowerCase() === hostsMac)?.mac ?? bootMac;
  return [
    {
      name: vm.name,
      ...hardwareFor(wanted, host, before),
      interfaces: ports.map(({ mac, network }) => ({
        mac,
        bridge: bridgeNameOf(network, design.layout.networks, inputs.vino),
        boot: mac === boot || undefined,
      })),
      vnc: vm.set.spec.enableVNC || undefined,
      plainHttp: isPlainHttp(host?.spec?.bmc?.address) || undefined,
    },
  ];
}

/**
 * What becomes of the record's VMs that are not `wanted`. Each stays until its host has gone, because metal3 needs its
 * BMC to wipe it. It is then deleted by its UUID, so that an old copy of the record cannot delete a later VM.
 */
export function retire(live: Hypervisor | undefined, wanted: ReadonlySet<string>, { vino, hosts }: Inputs) {
  if (!live) return { kept: [], removals: [] };
  const status = currentStatusOf(live);
  const surplus = live.spec.vms.filter(({ name }) => !wanted.has(name));
  const kept = surplus.filter(({ name }) => !status || hosts.has(hostNameOf(vino, live.metadata.name, name)));
  const due = new Set(surplus.filter((vm) => !kept.includes(vm)).map(({ name }) => name));
  const removals = status
    ? (status.vms ?? [])
        .filter(({ name, uuid }) => due.has(name) || live.spec.removals.includes(uuid))
        .map(({ uuid }) => uuid)
    : live.spec.removals;
  return { kept, removals };
}

/** The names of the VMs that the agent has been told to delete, and still reports. */
export const namesBeingRemoved = (live: Hypervisor | undefined): string[] =>
  (live?.status?.vms ?? []).filter(({ uuid }) => live?.spec.removals.includes(uuid)).map(({ name }) => name);

function certificateOf(live: Hypervisor | undefined, address: string, { vino, secrets, now }: Inputs) {
  const secret = secrets.get(authorityNameOf(vino));
  const authority = secret && authorityIn(secret);
  const publicKey = live?.status?.publicKey;
  const current = live?.spec.certificate;
  return authority && publicKey ? nodeCertificate(current, authority, { publicKey, address, now }) : current;
}

export function renderRecord(
  addressing: Addressing,
  {
    design,
    credentials,
    hosts,
  }: { design: Design; credentials: Credentials; hosts: readonly BareMetalHost[] },
  inputs: Inputs,
): HypervisorSpec {
  const { vino, records } = inputs;
  const live = records.get(addressing.site.name);
  const { kept, removals } = retire(live, new Set(addressing.hosts.map(({ vm }) => vm.name)), inputs);
  // A name is used again only once the VM that had it is gone, with its disks.
  const going = namesBeingRemoved(live);
  const wanted = addressing.hosts.filter(({ vm }) => !going.includes(vm.name));
  const bootUrl = bootUrlOf(vino, addressing.nodeAddress);
  return {
    vino: keyOf(vino),
    accelerator: vino.spec.accelerator ?? 'kvm',
    excludedCpus: design.excludedCpus,
    // DHCP is IPv4, so a node with an IPv6 address has no default.
    bootUrl: BOOT_URL.test(bootUrl) ? bootUrl : undefined,
    credentials: acceptedCredentials(credentials, hosts, live, inputs),
    certificate: certificateOf(live, addressing.nodeAddress, inputs),
    tlsSecret: vino.spec.redfish?.tlsSecret || undefined,
    bridges: renderBridges(addressing, design.layout, vino),
    vms: [...wanted.flatMap((host) => renderVm(host, design, live, inputs)), ...kept],
    removals,
  };
}
