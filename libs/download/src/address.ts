import ipaddr from 'ipaddr.js';

/** Link-local addresses include the metadata services of clouds. */
const REFUSED_RANGES = ['loopback', 'unspecified', 'linkLocal', 'multicast', 'broadcast'];

/** Why an image may not come from this IP address, if so. */
export function addressFault(address: string): string | undefined {
  const isRefused = REFUSED_RANGES.includes(ipaddr.process(address).range());
  return isRefused ? `${address} is a loopback, link-local or multicast address` : undefined;
}
