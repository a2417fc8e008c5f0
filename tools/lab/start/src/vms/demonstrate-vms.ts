import { BaremetalSet } from '@plinth/api-director';
import { nameOf } from '@plinth/api-kubernetes';
import { BareMetalHost, provisioningStateOf } from '@plinth/api-machines';
import { Vino } from '@plinth/api-vino';
import { findCondition, isReady } from '@plinth/conditions';
import { type Lab, until } from '@plinth/lab';
import type { SimulatedBaremetalOperator } from '@plinth/lab-stand-ins';
import { enterCommand, type Options, stayUp } from '../stay-up';
import { NAMESPACE } from '../setup';
import { labBaremetalSet, labVino } from './manifests';
import { prepareProvisioning } from './provisioning-lab';

const HOSTNAME = 'compute-0';
const TIMEOUT_MS = 30 * 60_000;

/** A line for the Vino, its host and the set. */
async function progressOf({ client }: Lab, operator: SimulatedBaremetalOperator): Promise<string[]> {
  const [vinos, hosts, sets] = await Promise.all([
    client.list(Vino),
    client.list(BareMetalHost),
    client.list(BaremetalSet),
  ]);
  const ofHosts = hosts.items.map(async (host) => {
    const inIronic = (await operator.nodeOf(host))?.provision_state ?? 'unknown';
    const error = host.status?.errorMessage;
    return `${nameOf(host)}: ${provisioningStateOf(host) || 'new'}, and in Ironic ${inIronic}${error ? `: ${error}` : ''}`;
  });
  return [
    ...[...vinos.items, ...sets.items].map(
      (object) => `${nameOf(object)}: ${findCondition(object.status?.conditions, 'Ready')?.message ?? 'new'}`,
    ),
    ...(await Promise.all(ofHosts)),
  ];
}

/** Goes from the example Vino and BaremetalSet to a login on the set's host. */
export async function demonstrateVms(lab: Lab, { once, say, signal }: Options): Promise<void> {
  const { operator, ssh } = await prepareProvisioning(lab, { say, signal });
  const started = performance.now();
  const tell = (line: string) =>
    say(`${new Date(performance.now() - started).toISOString().slice(14, 19)}  ${line}`);
  say(
    'Applying the example Vino and BaremetalSet, for one emulated host and with both subnets on the bridge',
  );
  await lab.kubectl(['apply', '-f', '-'], [labVino(), labBaremetalSet()]);

  let shown: string[] = [];
  const address = await until(
    async () => {
      const lines = await progressOf(lab, operator);
      lines.filter((line) => !shown.includes(line)).forEach(tell);
      shown = lines;
      const set = await lab.client.get(BaremetalSet, { namespace: NAMESPACE, name: 'compute' });
      const [ip] = set?.status?.baremetalHosts?.[HOSTNAME]?.ipaddresses?.ctlplane?.split('/') ?? [];
      if (set && isReady(set) && ip) return ip;
      throw new Error(`the host was not provisioned:\n${lines.join('\n')}`);
    },
    { signal, timeoutMs: TIMEOUT_MS, intervalMs: 1000 },
  );
  tell('Debian boots, and cloud-init sets it up');
  // sshd may let the user in before cloud-init has set the name.
  await until(() => ssh.run(address, 'cloud-init status --wait'), {
    signal,
    timeoutMs: TIMEOUT_MS,
    intervalMs: 1000,
  });
  const answer = await ssh.run(address, 'hostname');
  console.log(`\n$ ssh cloud-admin@${address} hostname\n${answer}\n`);
  if (answer !== HOSTNAME) throw new Error(`the guest should be called ${HOSTNAME}`);
  if (once) return;

  const commands = [
    `${enterCommand()}${lab.binaries('kubectl')} get vino,baremetalhost,osbmset -A`,
    `${enterCommand()}ssh -F ${ssh.config} cloud-admin@${address}`,
  ];
  await stayUp(lab, commands, signal);
}
