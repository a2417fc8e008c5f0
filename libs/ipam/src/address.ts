import ipaddr from 'ipaddr.js';

export type Family = 4 | 6;

export interface Address {
  readonly family: Family;
  readonly value: bigint;
}

export const bitsOf = (family: Family): number => (family === 4 ? 32 : 128);

/**
 * Parses as Kubernetes does. Forms that readers disagree on are refused: `10.1`, `010.0.0.1`, zones,
 * and IPv4 mapped into IPv6.
 */
export function parseAddress(text: string): Address | undefined {
  return text.includes(':') ? parseIPv6(text) : parseIPv4(text);
}

const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const DOTTED_DECIMAL = new RegExp(`^${OCTET}\\.${OCTET}\\.${OCTET}\\.${OCTET}$`);

// ipaddr.js also takes octal and short forms, so the text has to be matched in any case.
function parseIPv4(text: string): Address | undefined {
  const octets = DOTTED_DECIMAL.exec(text)?.slice(1);
  return octets && { family: 4, value: BigInt(octets.reduce((sum, octet) => sum * 256 + Number(octet), 0)) };
}

function parseIPv6(text: string): Address | undefined {
  const hex = text.includes('.') ? withHexTail(text) : text;
  if (hex === undefined || !/^[0-9a-f:]{2,39}$/i.test(hex) || /[0-9a-f]{5}|:::|^:[^:]|[^:]:$/i.test(hex)) {
    return undefined;
  }
  const groups = hex.split(':').filter(Boolean).length;
  // Counted here too, since ipaddr.js refuses by a costly exception, and every MAC looks like this.
  if ((hex.includes('::') ? groups > 7 : groups !== 8) || !ipaddr.IPv6.isValid(hex)) return undefined;
  const parsed = ipaddr.IPv6.parse(hex);
  if (parsed.isIPv4MappedAddress()) return undefined;
  return { family: 6, value: parsed.parts.reduce((sum, part) => (sum << 16n) | BigInt(part), 0n) };
}

// ipaddr.js reads a dotted tail leniently, and takes `::1.2.3.4` for `::ffff:1.2.3.4`.
function withHexTail(text: string): string | undefined {
  const start = text.lastIndexOf(':') + 1;
  const tail = parseIPv4(text.slice(start));
  return (
    tail &&
    `${text.slice(0, start)}${(tail.value >> 16n).toString(16)}:${(tail.value & 0xffffn).toString(16)}`
  );
}

/** The canonical text: dotted decimal, or RFC 5952. */
export function formatAddress({ family, value }: Address): string {
  const split = (count: number, width: number) =>
    Array.from({ length: count }, (_, index) =>
      Number(BigInt.asUintN(width, value >> BigInt((count - 1 - index) * width))),
    );
  return family === 4
    ? new ipaddr.IPv4(split(4, 8)).toString()
    : new ipaddr.IPv6(split(8, 16)).toRFC5952String();
}

/** A `Map` or `Set` key that is equal for all spellings of one address, and never across families. */
export const addressKey = ({ family, value }: Address): bigint => (family === 4 ? -1n - value : value);
