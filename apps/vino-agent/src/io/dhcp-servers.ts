import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { jsonEqual } from '@plinth/api-kubernetes';
import type { Logger } from 'pino';

interface Server {
  readonly args: readonly string[];
  readonly child: ChildProcess;
}

/** A dnsmasq for each bridge that has a DHCP range. */
export class DhcpServers {
  private readonly servers = new Map<string, Server>();

  /** `onEnd` is called when one ends by itself. */
  constructor(
    private readonly log: Logger,
    private readonly onEnd: () => void,
  ) {}

  /** Resolves once it serves, and throws with dnsmasq's own message if it cannot. */
  async ensure(bridge: string, args: readonly string[]): Promise<void> {
    if (jsonEqual(this.servers.get(bridge)?.args, args)) return;
    await this.stop(bridge);
    const child = spawn('dnsmasq', args, { stdio: ['ignore', 'ignore', 'pipe'] });
    let last = '';
    await new Promise<void>((resolve, reject) => {
      createInterface(child.stderr).on('line', (line) => {
        last = line || last;
        this.log.debug({ bridge, line }, 'dnsmasq');
        if (line.includes('started, version')) resolve();
      });
      child.once('error', reject).once('close', () => reject(new Error(last)));
    });
    this.servers.set(bridge, { args, child });
    child.once('exit', () => {
      if (this.servers.get(bridge)?.child !== child) return;
      this.servers.delete(bridge);
      this.log.warn({ bridge, line: last }, 'dnsmasq ended');
      this.onEnd();
    });
  }

  async stop(bridge: string): Promise<void> {
    const child = this.servers.get(bridge)?.child;
    this.servers.delete(bridge);
    if (child?.kill()) await once(child, 'exit');
  }
}
