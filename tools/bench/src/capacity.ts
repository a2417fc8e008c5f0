import { BaremetalSet, MacAddress, Net, NetConfig } from '@plinth/api-director';
import { jsonEqual, type Kind } from '@plinth/api-kubernetes';
import { findCondition } from '@plinth/conditions';
import { hostRequest } from '@plinth/lab-workloads';
import { type Figure, shown } from './figure';
import { ScenarioRun } from './scenario-run';
import { inBareLab, mebibytes } from './process';
import { manyHosts, PREFIX } from './scenarios';

const LEAST_HOSTS = 3000;
const namespace = `${PREFIX}0`;

/** Those that have all their addresses. */
const hostsIn = (status: NetConfig['status']) =>
  Object.values(status?.hosts ?? {}).filter(
    (host) => Object.keys(host.ipaddresses).length === 6 && Object.keys(host.ovnBridgeMacAdresses).length > 0,
  ).length;

/** Adds ever smaller sets of hosts to one NetConfig, and takes back each that is refused. */
export const measureCapacity = (): Promise<Figure[]> =>
  inBareLab(async (lab) => {
    const run = await ScenarioRun.start(lab, manyHosts);
    await run.put([...manyHosts.prerequisites(0), ...manyHosts.request(LEAST_HOSTS)]);
    await run.converge();
    const status = async () => (await lab.client.get(NetConfig, { namespace, name: 'cloud' }))?.status;

    let refusals = 0;
    for (let power = 11; power >= 0; power--) {
      const before = await status();
      const added = hostRequest(namespace, `Worker${'abcdefghijkl'.charAt(power)}`, 2 ** power, 6);
      await run.put([added]);
      await run.main.turn();
      const after = await status();
      console.error(`  ${shown(2 ** power)} more: ${shown(hostsIn(after))} hosts`);
      if (hostsIn(after) === hostsIn(before) + 2 ** power) continue;
      const message = findCondition(after?.conditions, 'Stalled')?.message ?? 'nothing';
      if (!message.includes('too large to store')) throw new Error(`hosts were refused with: ${message}`);
      if (!jsonEqual(before?.hosts, after?.hosts)) throw new Error('a refusal changed the published hosts');
      refusals++;
      await lab.client.delete(BaremetalSet, added.object.metadata);
      await run.converge();
    }
    if (refusals === 0) throw new Error('no limit was reached');

    const kinds: Kind[] = [NetConfig, Net, MacAddress];
    const objects = (await Promise.all(kinds.map((kind) => lab.client.list(kind)))).flatMap(
      ({ items }) => items,
    );
    const largest = Math.max(...objects.map((object) => Buffer.byteLength(JSON.stringify(object))));
    const peak = mebibytes(run.main.app, 'VmHWM');
    return [
      {
        group: 'The largest NetConfig',
        what: 'Hosts on 6 networks, with MACs',
        unit: '',
        atLeast: LEAST_HOSTS,
        value: hostsIn(await status()),
        detail: `the largest object has ${shown(largest / 1024)} of etcd's 1,536 KiB; netconfig peaks at ${shown(peak)} MiB`,
      },
    ];
  });
