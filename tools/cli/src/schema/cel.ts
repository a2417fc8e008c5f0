import { Environment } from '@marcbachmann/cel-js';
import { isList, isRecord } from '@plinth/api-kubernetes';
import { type Address, bitsOf, parseAddress } from '@plinth/ipam';
import { RE2JS } from 're2js';

// The part of Kubernetes' CEL library that our CRDs use.

class Ip {
  constructor(readonly address: Address) {}
}

class Cidr {
  constructor(
    readonly address: Address,
    readonly prefix: number,
  ) {}

  contains(other: Address): boolean {
    const hostBits = BigInt(bitsOf(other.family) - this.prefix);
    return other.family === this.address.family && other.value >> hostBits === this.address.value >> hostBits;
  }
}

function parseCidr(text: string): Cidr | undefined {
  const [, base = '', prefix] = /^(.*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = parseAddress(base);
  return address && Number(prefix) <= bitsOf(address.family) ? new Cidr(address, Number(prefix)) : undefined;
}

function must<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('not an address');
  return value;
}

const environment = new Environment({ unlistedVariablesAreDyn: true, enableOptionalTypes: true })
  .registerType('Ip', Ip)
  .registerType('Cidr', Cidr)
  .registerFunction('isIP(string): bool', (text: string) => parseAddress(text) !== undefined)
  .registerFunction('isCIDR(string): bool', (text: string) => parseCidr(text) !== undefined)
  .registerFunction('cidr(string): Cidr', (text: string) => must(parseCidr(text)))
  .registerFunction('Cidr.containsIP(string): bool', (cidr: Cidr, text: string) =>
    cidr.contains(must(parseAddress(text))),
  )
  .registerFunction('Cidr.ip(): Ip', ({ address }: Cidr) => new Ip(address))
  .registerFunction('Ip.family(): int', ({ address }: Ip) => BigInt(address.family))
  // The built-in `matches` takes JavaScript's syntax, and the API server RE2's.
  .registerFunction('string.matchesRe2(string): bool', (text: string, pattern: string) =>
    matches(pattern, text),
  );

const patterns = new Map<string, RE2JS>();
const programs = new Map<string, (variables: Record<string, unknown>) => unknown>();

export function matches(pattern: string, text: string): boolean {
  const compiled = patterns.get(pattern) ?? RE2JS.compile(pattern);
  patterns.set(pattern, compiled);
  return compiled.matcher(text).find();
}

function toCel(value: unknown): unknown {
  if (typeof value === 'number' && Number.isInteger(value)) return BigInt(value);
  if (isList(value)) return value.map(toCel);
  return isRecord(value) ? new Map(Object.entries(value).map(([key, field]) => [key, toCel(field)])) : value;
}

/** The library's `has` takes no call, so an optional `oldSelf` is given as its value or as null. */
const translated = (rule: string) =>
  rule
    .replaceAll('.matches(', '.matchesRe2(')
    .replaceAll('oldSelf.hasValue()', 'oldSelf != null')
    .replaceAll('oldSelf.value()', 'oldSelf');

/** As on the API server, a rule that cannot be evaluated fails, and one about a change holds where there is none. */
export function holds(rule: string, self: unknown, oldSelf: unknown): boolean {
  if (oldSelf === undefined && /oldSelf(?!\.hasValue|\.value\()/.test(rule)) return true;
  const program = programs.get(rule) ?? environment.parse(translated(rule));
  programs.set(rule, program);
  try {
    return program({ self: toCel(self), oldSelf: toCel(oldSelf ?? null) }) === true;
  } catch {
    return false;
  }
}
