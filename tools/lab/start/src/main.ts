import { parseArgs } from 'node:util';
import type { Lab } from '@plinth/lab';
import { isInsideLab, runInNamespaces } from '@plinth/lab-node';
import { messageOf } from '@plinth/runtime';
import { demonstrate, startLab } from './demonstrate';
import { EXAMPLES } from './examples';
import { demonstrateVms } from './vms/demonstrate-vms';
import { checkNeeds } from './vms/needs';
import { startProvisioningLab } from './vms/provisioning-lab';

const USAGE = `Usage: npm start [-- --once --node --vms --yes]

Starts a Kubernetes API server on loopback, runs Plinth against it, applies ${EXAMPLES},
prints the result, and stays up until Ctrl-C.

  --once  Stop after printing. Exit 0 only if everything became ready
  --node  Add a real node, and run a real Keystone on it. This needs root
  --vms   Add a real node with libvirt and Ironic, provision a VM on it, and log in by SSH. This needs root
  --yes   With --node or --vms, install system packages without asking`;

const say = (message: string) => console.error(message);

function parseOptions() {
  const flag = { type: 'boolean', default: false } as const;
  try {
    return parseArgs({
      options: { once: flag, node: flag, vms: flag, yes: flag, help: { type: 'boolean', short: 'h' } },
    }).values;
  } catch (error) {
    say(`${messageOf(error)}\n\n${USAGE}`);
    return process.exit(2);
  }
}

async function main(): Promise<number> {
  const { once, node, vms, yes, help } = parseOptions();
  if (help) {
    console.log(USAGE);
    return 0;
  }
  const quit = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => quit.abort());
  let lab: Lab | undefined;
  try {
    const options = { once, node, yes, say, signal: quit.signal };
    if ((node || vms) && !isInsideLab()) {
      if (vms) checkNeeds(say);
      return await runInNamespaces(process.argv, {
        ...options,
        parts: vms ? ['hypervisor', 'ironic'] : ['openstack'],
      });
    }
    lab = await (vms ? startProvisioningLab : startLab)(options);
    await (vms ? demonstrateVms : demonstrate)(lab, options);
    return 0;
  } catch (error) {
    if (quit.signal.aborted) return 130;
    say(`error: ${messageOf(error)}`);
    return 1;
  } finally {
    await lab?.stop();
    if (lab) say('The lab is down');
  }
}

void main().then((code) => (process.exitCode = code));
