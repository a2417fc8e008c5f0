import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { networksOn } from '../routes';

/** Connecting a UDP socket sends nothing, and makes the kernel choose the source address. */
async function sourceAddressFor(network: string): Promise<string> {
  const socket = createSocket('udp4');
  try {
    await once(socket.bind(), 'listening');
    socket.setBroadcast(true);
    socket.connect(9, network);
    await once(socket, 'connect');
    return socket.address().address;
  } finally {
    socket.close();
  }
}

/** The first address of one of the node's interfaces. IPv4 comes first. */
export async function addressOf(name: string): Promise<string> {
  const [listed] = (networkInterfaces()[name] ?? [])
    .filter(({ address }) => ipaddr.parse(address).range() !== 'linkLocal')
    .sort((a, b) => a.family.localeCompare(b.family));
  if (listed) return listed.address;
  // Node lists no interface that lacks a carrier, as a bridge does while its VMs are off.
  const [network] = networksOn(name, await readFile('/proc/net/route', 'utf8'));
  if (network) return sourceAddressFor(network);
  throw new Error(`the node has no interface ${name} that is up and has an address`);
}

export async function isOwnAddress(host: string): Promise<boolean> {
  const server = createServer();
  try {
    await once(server.listen({ host, port: 0 }), 'listening');
    server.close();
    return true;
  } catch (error) {
    return !(error instanceof Error && 'code' in error && error.code === 'EADDRNOTAVAIL');
  }
}
