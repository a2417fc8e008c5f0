import {
  type Attach,
  type AttachType,
  attachTypeOf,
  bridgeNameOf,
  DEFAULT_DOMAIN,
  DEFAULT_PHYSNET,
  nameProblems,
  NetConfig,
} from '@plinth/api-director';
import { groupBy, isLabelValue, isObjectName, sortedEntries } from '@plinth/api-kubernetes';
import type { WithDefaults } from '@plinth/api-schema';
import { invalidField, type Outcome, type Result, summarize, withReason } from '@plinth/conditions';
import { formatRange, overlaps } from '@plinth/ipam';
import { parseMacPrefix } from '@plinth/mac';
import { attachProblems } from '../attachment/validate';
import { NAME_RULE, staticDefinitionName } from '../common/names';
import { type AddressFields, type Addressing, CIDR_ERROR, parseAddressing } from '../ledger/addressing';
import type { Physnet } from '../ledger/allocate-macs';
import { parsePins, type Pins } from './pins';

type Network = WithDefaults<typeof NetConfig>['spec']['networks'][number];

export interface Subnet extends Addressing {
  readonly name: string;
  /** The name of its Net. */
  readonly netName: string;
  /** Where it stands in the spec. */
  readonly path: string;
  readonly network: Network;
  readonly isControlPlane: boolean;
  readonly attachKey: string;
  readonly vlan: number;
  readonly fields: AddressFields & Required<Pick<AddressFields, 'routes'>>;
}

export interface Attachment {
  readonly key: string;
  readonly name: string;
  readonly type: AttachType;
  readonly configuration: Attach;
}

/** A NetConfig's spec, checked and with its defaults filled in. */
export interface Layout {
  readonly subnets: readonly Subnet[];
  readonly attachments: readonly Attachment[];
  readonly physnets: readonly Physnet[];
  readonly pins: Pins;
  readonly domain: string;
  readonly preserve: boolean;
}

type Complain = (problem: Outcome) => void;

export const netNameOf = (subnet: string) => subnet.toLowerCase().replaceAll('_', '');
const isChildName = (name: string) => isObjectName(name) && isLabelValue(name);

export const physnetsOf = ({ spec }: NetConfig) => {
  const listed = spec.ovnBridgeMacMappings?.physNetworks ?? [];
  return listed.length > 0 ? listed : [DEFAULT_PHYSNET];
};

export const subnetNamesOf = ({ spec }: NetConfig): string[] =>
  spec.networks.flatMap(({ subnets }) => subnets.map(({ name }) => name));

/** The layout, or everything that is wrong with the spec. It repeats the CRD's rules, as an object may be older than they are. */
export function parseLayout(config: NetConfig): Result<Layout> {
  const { networks, domainName, preserveReservations: preserve } = NetConfig.withDefaults(config).spec;
  const problems = nameProblems(config);
  const complain: Complain = (problem) => problems.push(problem);
  const attachments = parseAttachments(config, complain);
  const subnets = networks.flatMap((network, index) =>
    parseNetwork(network, `spec.networks[${index}]`, complain),
  );
  checkSubnets(subnets, attachments, complain);
  const physnets = parsePhysnets(config, complain);
  const pins = parsePins(config, subnets, physnets, complain);
  if (problems.length > 0) {
    const reason = problems.some((problem) => problem.reason === CIDR_ERROR)
      ? CIDR_ERROR
      : 'OpenStackNetConfigError';
    return { problem: withReason(reason, summarize(problems)) };
  }
  return { value: { subnets, attachments, physnets, pins, domain: domainName || DEFAULT_DOMAIN, preserve } };
}

function parseAttachments({ spec }: NetConfig, complain: Complain): Attachment[] {
  const attachments = sortedEntries(spec.attachConfigurations).map(([key, configuration]) => {
    const type = attachTypeOf(configuration);
    const path = `spec.attachConfigurations[${key}]`;
    const name = `${key}-${type}`;
    if (!isChildName(name) || !isLabelValue(key))
      complain(invalidField(path, `its attachment would be named "${name}", but a name takes ${NAME_RULE}`));
    attachProblems(configuration, path).forEach(complain);
    return { key, name, type, configuration };
  });
  const bridges = groupBy(
    attachments.filter(({ type }) => type === 'bridge'),
    ({ configuration }) => bridgeNameOf(configuration),
  );
  for (const [bridge, sharing] of bridges) {
    if (bridge === undefined || sharing.length === 1) continue;
    complain(
      invalidField(
        'spec.attachConfigurations',
        `${sharing.map(({ key }) => key).join(' and ')} name the same bridge ${bridge}`,
        'keep one',
      ),
    );
  }
  return attachments;
}

function parseNetwork(network: Network, networkPath: string, complain: Complain): Subnet[] {
  const isControlPlane = network.name === 'Control' && network.nameLower === 'ctlplane';
  if (network.isControlPlane && !isControlPlane)
    complain(
      invalidField(networkPath, 'the control plane network must have name Control and nameLower ctlplane'),
    );
  for (const field of ['name', 'nameLower'] as const) {
    if (network[field] && isLabelValue(network[field])) continue;
    complain(
      invalidField(
        `${networkPath}.${field}`,
        `"${network[field]}" cannot be a label`,
        'use 1 to 63 letters, digits, "-", "_" and "."',
      ),
    );
  }
  return network.subnets.flatMap(({ name, attachConfiguration, vlan = 0, ipv4, ipv6 }, index) => {
    const path = `${networkPath}.subnets[${index}]`;
    const netName = netNameOf(name);
    if (!isLabelValue(name) || !isChildName(netName)) {
      complain(
        invalidField(
          `${path}.name`,
          `"${name}" cannot name a subnet`,
          'use 1 to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end',
        ),
      );
    }
    const [family, fields] = ipv4?.cidr ? ([4, ipv4] as const) : ([6, ipv6] as const);
    if (!fields?.cidr || (family === 4 && ipv6?.cidr)) {
      complain(
        invalidField(
          path,
          `subnet ${name} needs exactly one of ipv4 and ipv6`,
          'use two subnets to give a host both families',
        ),
      );
      return [];
    }
    const addressing = parseAddressing(fields, `${path}.ipv${family}`, family);
    if (addressing.problem) {
      complain(addressing.problem);
      return [];
    }
    return {
      ...addressing.value,
      name,
      netName,
      path,
      network,
      isControlPlane,
      attachKey: attachConfiguration,
      vlan: isControlPlane ? 0 : vlan,
      fields,
    };
  });
}

function checkSubnets(
  subnets: readonly Subnet[],
  attachments: readonly Attachment[],
  complain: Complain,
): void {
  const byNetName = groupBy(subnets, ({ netName }) => netName);
  const keys = new Set(attachments.map(({ key }) => key));
  for (const subnet of subnets) {
    const { name, netName, path, attachKey } = subnet;
    if (!keys.has(attachKey)) {
      complain(
        invalidField(
          `${path}.attachConfiguration`,
          `subnet ${name} refers to "${attachKey}", which is not a key of spec.attachConfigurations`,
        ),
      );
    }
    const [first] = byNetName.get(netName) ?? [subnet];
    if (first !== subnet)
      complain(
        invalidField(
          `${path}.name`,
          `subnets ${first.name} and ${name} would share the OpenStackNet ${netName}`,
          'rename one',
        ),
      );
    const [twin] = byNetName.get(staticDefinitionName(netName)) ?? [];
    if (twin)
      complain(
        invalidField(
          `${twin.path}.name`,
          `subnets ${name} and ${twin.name} would share the NetworkAttachmentDefinition ${twin.netName}`,
          'rename one',
        ),
      );
  }
  const ranges = subnets.map(({ name, path, pool }) => ({ name, path, ...pool.range }));
  // Once they are sorted, any overlap shows between neighbours.
  ranges.sort((a, b) => a.family - b.family || Number(a.first - b.first));
  ranges.forEach((range, index) => {
    const before = ranges[index - 1];
    if (!before || !overlaps(before, range)) return;
    complain(
      invalidField(
        range.path,
        `the allocation ranges of subnets ${before.name} (${formatRange(before)}) and ${range.name} (${formatRange(range)}) overlap`,
      ),
    );
  });
}

function parsePhysnets(config: NetConfig, complain: Complain): Physnet[] {
  return physnetsOf(config).map(({ name, macPrefix }, index, all) => {
    const path = `spec.ovnBridgeMacMappings.physNetworks[${index}]`;
    const prefix = parseMacPrefix(macPrefix || DEFAULT_PHYSNET.macPrefix);
    if (prefix === undefined)
      complain(
        invalidField(
          `${path}.macPrefix`,
          `"${macPrefix ?? ''}" is not three bytes, such as ${DEFAULT_PHYSNET.macPrefix}`,
        ),
      );
    if (all.findIndex((other) => other.name === name) < index)
      complain(invalidField(`${path}.name`, `${name} is listed twice`));
    return { name, prefix: prefix ?? '' };
  });
}
