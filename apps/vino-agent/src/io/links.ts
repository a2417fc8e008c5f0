import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { isList, isRecord } from '@plinth/api-kubernetes';
import type { Link } from '../plan/bridge';
import { run } from './run';

const recordsIn = (value: unknown) => (isList(value) ? value.filter(isRecord) : []);

const ip = async (...args: string[]) => recordsIn(JSON.parse(await run('ip', '-json', ...args)));

export async function readLinks(): Promise<Link[]> {
  const [links, ...routes] = await Promise.all([
    ip('-details', 'address', 'show'),
    ...['-4', '-6'].map((family) => ip(family, 'route', 'show', 'default', 'table', 'all')),
  ]);
  const hops = routes.flat().flatMap((route) => [route, ...recordsIn(route.nexthops)]);
  return links.map(({ ifname, flags, mtu, master, linkinfo, addr_info: addresses }) => ({
    name: String(ifname),
    isBridge: isRecord(linkinfo) && linkinfo.info_kind === 'bridge',
    isUp: isList(flags) && flags.includes('UP'),
    mtu: Number(mtu),
    master: typeof master === 'string' ? master : undefined,
    addresses: recordsIn(addresses)
      .filter(({ scope }) => scope !== 'link')
      .map(({ local, prefixlen }) => `${String(local)}/${String(prefixlen)}`),
    hasDefaultRoute: hops.some(({ dev }) => dev === ifname),
  }));
}

/** Calls `onChange` with the name of each link that changes, or whose addresses do. */
export function followLinks(onChange: (name: string) => void, signal: AbortSignal): void {
  const child = spawn('ip', ['-oneline', 'monitor', 'link', 'address'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  signal.addEventListener('abort', () => child.kill());
  createInterface(child.stdout).on('line', (line) => onChange(/\d+: ([^:@\s]+)/.exec(line)?.[1] ?? ''));
}
