import { withColons } from './mac';

/** Canonical addresses that must not be issued. */
export type TakenMacs = Pick<ReadonlySet<string>, 'has'>;

/** Even with half of a prefix taken, all of these draws fail once in 2^64 calls. */
const MAX_DRAWS = 64;

const format = (value: number, bytes: number): string =>
  withColons(value.toString(16).padStart(bytes * 2, '0'));

/** A canonical `prefix` plus three random bytes; undefined if every draw was taken. */
export function drawMac(
  prefix: string,
  taken: TakenMacs,
  randomBytes: (count: number) => Uint8Array,
): string | undefined {
  for (let draw = 0; draw < MAX_DRAWS; draw++) {
    const suffix = randomBytes(3).reduce((sum, byte) => sum * 256 + byte, 0);
    const mac = `${prefix}:${format(suffix, 3)}`;
    if (!taken.has(mac)) return mac;
  }
  return undefined;
}

/** Yields the free addresses from a canonical `start` upwards. It ends before the first byte, which holds the multicast bit, would change. */
export function* macsFrom(start: string, taken: TakenMacs): Generator<string, undefined> {
  for (let rest = parseInt(start.slice(3).replaceAll(':', ''), 16); rest < 2 ** 40; rest++) {
    const mac = `${start.slice(0, 2)}:${format(rest, 5)}`;
    if (!taken.has(mac)) yield mac;
  }
  return undefined;
}

/** The address `distance` above a canonical one; undefined where `macsFrom` would have ended. */
export function macAbove(mac: string, distance: number): string | undefined {
  const rest = parseInt(mac.slice(3).replaceAll(':', ''), 16) + distance;
  return rest < 2 ** 40 ? `${mac.slice(0, 2)}:${format(rest, 5)}` : undefined;
}
