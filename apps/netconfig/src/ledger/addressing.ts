import {
  type Address,
  type Cidr,
  contains,
  type Family,
  formatCidr,
  parseAddress,
  parseCidr,
  type Pool,
  rangeBetween,
  unusableAddresses,
} from '@plinth/ipam';

/** As written in a NetConfig's subnet or a Net. */
export interface AddressFields {
  readonly cidr: string;
  readonly allocationStart: string;
  readonly allocationEnd: string;
  readonly gateway?: string;
  readonly routes?: { destination: string; nexthop: string }[];
}

export interface Addressing {
  readonly cidr: Cidr;
  readonly pool: Pool;
}

export interface Problem {
  readonly message: string;
  readonly isCidr?: boolean;
}

/** The fields as numbers, or all that is wrong with them. `path` is where they stand in their object. */
export function parseAddressing(
  fields: AddressFields,
  path: string,
  family?: Family,
): Addressing | Problem[] {
  const cidr = parseCidr(fields.cidr);
  if (!cidr || (family && cidr.family !== family)) {
    return [
      {
        isCidr: true,
        message: `${path}.cidr: "${fields.cidr}" is not ${family ? `an IPv${family}` : 'a'} CIDR`,
      },
    ];
  }
  const problems: Problem[] = (fields.routes ?? []).flatMap(({ destination, nexthop }, index) => [
    ...(parseCidr(destination)
      ? []
      : [{ message: `${path}.routes[${index}].destination: "${destination}" is not a CIDR` }]),
    ...(parseAddress(nexthop)
      ? []
      : [{ message: `${path}.routes[${index}].nexthop: "${nexthop}" is not an IP address` }]),
  ]);
  const inside = (field: 'allocationStart' | 'allocationEnd' | 'gateway') => {
    const address = parseInside(fields[field] ?? '', cidr);
    if (typeof address !== 'string') return address;
    problems.push({ message: `${path}.${field}: ${address}` });
    return undefined;
  };
  const start = inside('allocationStart');
  const end = inside('allocationEnd');
  const gateway = fields.gateway ? inside('gateway') : undefined;
  if (!start || !end || problems.length > 0) return problems;
  const range = rangeBetween(start, end);
  if (!range)
    return [
      {
        message: `${path}.allocationEnd: ${fields.allocationEnd} comes before allocationStart ${fields.allocationStart}`,
      },
    ];
  return {
    cidr,
    pool: {
      range,
      excluded: [...unusableAddresses(cidr), ...(gateway ? [gateway] : [])],
      skipZeroLastByte: true,
    },
  };
}

/** The address, or what is wrong with it. */
export function parseInside(text: string, cidr: Cidr): Address | string {
  const address = parseAddress(text);
  if (!address) return `"${text}" is not an IP address`;
  return contains(cidr, address) ? address : `${text} lies outside ${formatCidr(cidr)}`;
}

/** Reads the `ip/prefix` that statuses show. */
export const parsePublished = (text: string | undefined): Address | undefined =>
  parseAddress(text?.split('/')[0] ?? '');
