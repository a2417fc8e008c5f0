import ipaddr from 'ipaddr.js';

/** The addresses of the networks that an interface is on, from the text of Linux's `/proc/net/route`. */
export const networksOn = (name: string, table: string): string[] =>
  table
    .split('\n')
    .map((line) => line.split('\t'))
    .filter(
      ([device, , gateway, , , , , mask]) => device === name && Number(gateway) === 0 && Number(mask) !== 0,
    )
    .map(([, network = '']) => ipaddr.fromByteArray([...Buffer.from(network, 'hex').reverse()]).toString());
