// The `ip` commands that bring a bridge in line. None may cut the node off, or take away what the agent did not add.
import type { BridgeSpec } from '@plinth/api-vino';
import { type Outcome, type Result, stalled, waiting } from '@plinth/conditions';
import { overlaps, parseCidr } from '@plinth/ipam';
import type { BridgeState } from './state';

export interface Link {
  readonly name: string;
  readonly isBridge: boolean;
  readonly isUp: boolean;
  readonly mtu: number;
  readonly master: string | undefined;
  /** With their prefix lengths. Link-local addresses are left out. */
  readonly addresses: readonly string[];
  readonly hasDefaultRoute: boolean;
}

type Command = readonly string[];

/** In this order, so that the stored state names all that the agent has added, wherever it is stopped. */
export interface BridgeChange {
  readonly undo: readonly Command[];
  readonly state: BridgeState;
  readonly make: readonly Command[];
}

const find = (links: readonly Link[], name: string | undefined) => links.find((link) => link.name === name);

function uplinkProblem(
  { name, uplink }: BridgeSpec,
  links: readonly Link[],
  node: string,
): Outcome | undefined {
  if (uplink === undefined) return undefined;
  const link = find(links, uplink);
  if (link?.master === name) return undefined;
  const refuse = (fault: string) =>
    stalled('InterfaceRefused', `physicalInterface ${uplink} ${fault} node ${node}`, {
      remedy: 'name an interface that the node does not use',
      field: 'spec.networks',
    });
  if (!link) return refuse('does not exist on');
  if (link.hasDefaultRoute) return refuse('has the default route of');
  if (link.addresses[0]) return refuse(`has the address ${link.addresses[0]} of`);
  if (link.master) return refuse(`is a part of ${link.master} on`);
  return link.isBridge ? refuse('is itself a bridge on') : undefined;
}

/** A second route to a subnet would draw the node's own traffic onto the bridge. */
function overlapProblem({ name, addresses }: BridgeSpec, links: readonly Link[], node: string) {
  const isOverlap = (a: string, b: string) => {
    const [first, second] = [parseCidr(a), parseCidr(b)];
    return first && second && overlaps(first, second);
  };
  for (const link of links.filter((each) => each.name !== name))
    for (const address of addresses) {
      const held = link.addresses.find((other) => isOverlap(address, other));
      if (held === undefined) continue;
      return stalled(
        'SubnetInUse',
        `bridge ${name} cannot have ${address}, because ${link.name} on node ${node} has ${held}`,
        {
          remedy: `choose another subnet${link.isBridge ? `, or set bridgeName to ${link.name}` : ''}`,
          field: 'spec.networks',
        },
      );
    }
  return undefined;
}

function undoOf(before: BridgeState, next: BridgeSpec | undefined, links: readonly Link[]): Command[] {
  const { name } = before.spec;
  const dropped = before.addresses.filter(
    (address) => !next?.addresses.includes(address) && find(links, name)?.addresses.includes(address),
  );
  const uplink = find(links, before.uplink);
  return [
    ...dropped.map((address) => ['address', 'delete', address, 'dev', name]),
    ...(uplink?.master === name && uplink.name !== next?.uplink
      ? [['link', 'set', 'dev', uplink.name, 'nomaster']]
      : []),
  ];
}

export function planBridge(
  spec: BridgeSpec,
  before: BridgeState | undefined,
  links: readonly Link[],
  node: string,
): Result<BridgeChange> {
  const { name, mac, mtu = 1500, uplink } = spec;
  const link = find(links, name);
  if (link && !link.isBridge)
    return {
      problem: stalled('InterfaceRefused', `${name} on node ${node} is not a bridge`, {
        remedy: 'choose another name for the bridge',
        field: 'spec.networks',
      }),
    };
  if (!link && spec.existing)
    return {
      problem: waiting('BridgeMissing', `node ${node} has no bridge ${name}`, {
        remedy: 'make it',
        field: 'spec.vmBridge',
      }),
    };
  const problem = uplinkProblem(spec, links, node) ?? overlapProblem(spec, links, node);
  if (problem) return { problem };

  const made = !link || before?.made === true;
  const missing = spec.addresses.filter((address) => !link?.addresses.includes(address));
  const port = find(links, uplink);
  const joins = port !== undefined && port.master !== name;
  const state = {
    spec,
    made,
    addresses: spec.addresses.filter((each) => missing.includes(each) || before?.addresses.includes(each)),
    uplink: joins || before?.uplink === uplink ? uplink : undefined,
  };
  const make = [
    ...(link ? [] : [['link', 'add', 'name', name, ...(mac ? ['address', mac] : []), 'type', 'bridge']]),
    ...(joins ? [['link', 'set', 'dev', port.name, 'master', name, 'up']] : []),
    ...(made && (link?.mtu !== mtu || !link.isUp || joins)
      ? [['link', 'set', 'dev', name, 'mtu', String(mtu), 'up']]
      : []),
    ...missing.map((address) => ['address', 'add', address, 'dev', name]),
  ];
  return { value: { undo: before ? undoOf(before, spec, links) : [], state, make } };
}

/** A bridge stays if the agent did not make it, or if anything else has joined it. */
export function planBridgeRemoval(before: BridgeState, links: readonly Link[]): Command[] {
  const { name } = before.spec;
  const hasOtherPorts = links.some((link) => link.master === name && link.name !== before.uplink);
  return before.made && find(links, name)?.isBridge && !hasOtherPorts
    ? [['link', 'delete', 'dev', name]]
    : undoOf(before, undefined, links);
}

/** A VM that runs stays on the bridge that it started on. libvirt gives its ports such names. */
export const hasVmPorts = (bridge: string, links: readonly Link[]): boolean =>
  links.some(({ name, master }) => master === bridge && /^vnet\d+$/.test(name));

/** A bridge that only its VMs still need. It gives up whatever one of the `wanted` bridges is to have. */
export function leftOf(spec: BridgeSpec, wanted: readonly BridgeSpec[]): BridgeSpec {
  const addresses = spec.addresses.filter(
    (address) => !wanted.some((other) => other.addresses.includes(address)),
  );
  return {
    ...spec,
    addresses,
    dhcp: addresses.length === spec.addresses.length ? spec.dhcp : [],
    uplink: wanted.some(({ uplink }) => uplink === spec.uplink) ? undefined : spec.uplink,
  };
}
