import {
  invalidField,
  type Outcome,
  problemsIn,
  type Result,
  summarize,
  withReason,
} from '@plinth/conditions';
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

export const CIDR_ERROR = 'CIDRParseError';

/** The fields as numbers, or all that is wrong with them. `path` is where they stand in their object. */
export function parseAddressing(fields: AddressFields, path: string, family?: Family): Result<Addressing> {
  const cidr = parseCidr(fields.cidr);
  if (!cidr || (family && cidr.family !== family)) {
    const fault = `"${fields.cidr}" is not ${family ? `an IPv${family}` : 'a'} CIDR`;
    return { problem: withReason(CIDR_ERROR, invalidField(`${path}.cidr`, fault)) };
  }
  const start = parseAddressField(fields.allocationStart, `${path}.allocationStart`, cidr);
  const end = parseAddressField(fields.allocationEnd, `${path}.allocationEnd`, cidr);
  const gateway = fields.gateway
    ? parseAddressField(fields.gateway, `${path}.gateway`, cidr)
    : { value: undefined };
  const problems = [...routeProblems(fields, path), ...problemsIn(start, end, gateway)];
  if (start.problem || end.problem || problems.length > 0) return { problem: summarize(problems) };

  const range = rangeBetween(start.value, end.value);
  if (!range) {
    const fault = `${fields.allocationEnd} comes before allocationStart ${fields.allocationStart}`;
    return { problem: invalidField(`${path}.allocationEnd`, fault) };
  }
  const excluded = [...unusableAddresses(cidr), ...(gateway.value ? [gateway.value] : [])];
  return { value: { cidr, pool: { range, excluded, skipZeroLastByte: true } } };
}

const routeProblems = ({ routes = [] }: AddressFields, path: string): Outcome[] =>
  routes.flatMap(({ destination, nexthop }, index) => [
    ...(parseCidr(destination)
      ? []
      : [invalidField(`${path}.routes[${index}].destination`, `"${destination}" is not a CIDR`)]),
    ...problemsIn(parseAddressField(nexthop, `${path}.routes[${index}].nexthop`)),
  ]);

/** The address that `field` holds. It must lie inside `cidr`, if that is given. */
export function parseAddressField(text: string, field: string, cidr?: Cidr): Result<Address> {
  const value = parseAddress(text);
  if (!value) return { problem: invalidField(field, `"${text}" is not an IP address`) };
  if (cidr && !contains(cidr, value))
    return { problem: invalidField(field, `${text} lies outside ${formatCidr(cidr)}`) };
  return { value };
}

/** Reads the `ip/prefix` that statuses show. */
export const parsePublished = (text: string | undefined): Address | undefined =>
  parseAddress(text?.split('/')[0] ?? '');
