import { BareMetalHost } from '@plinth/api-machines';
import { IpPool, Vino } from '@plinth/api-vino';
import type { Lab } from '@plinth/lab';
import { installVinoAgent, SimulatedMetal3, SimulatedNodes } from '@plinth/lab-stand-ins';
import type { Setup } from '../setup';
import { table } from '../table';

export const RUNTIME_NAMESPACE = 'vino-system';

/** Documentation addresses (RFC 5737), which nothing dials. */
export const HYPERVISORS = new Map(
  [1, 2].map((number) => [
    `hv-${number}`,
    {
      address: `203.0.113.1${number}`,
      labels: { 'example.com/hypervisor': 'true', 'example.com/rack': 'r1' },
    },
  ]),
);

async function hostTable({ client }: Lab): Promise<string> {
  const selection = { namespace: RUNTIME_NAMESPACE };
  const entries = (await client.list(IpPool, selection)).items.flatMap(({ spec }) => spec.allocatedIPs);
  const rows = (await client.list(BareMetalHost, selection)).items.map(({ metadata, spec }) => [
    metadata.name,
    entries.find(({ mac }) => mac === spec?.bootMACAddress)?.ip ?? '',
    spec?.bootMACAddress ?? '',
    spec?.bmc?.address ?? '',
  ]);
  return table([['BAREMETALHOST', 'ADDRESS', 'BOOT MAC', 'BMC'], ...rows]);
}

export const vinoBmh: Setup = {
  app: 'vino-bmh',
  foreignKinds: [BareMetalHost],
  awaited: [Vino],
  async begin({ lab }) {
    await SimulatedMetal3.start(lab);
    const nodes = await SimulatedNodes.start(lab);
    for (const [name, options] of HYPERVISORS) await nodes.add(name, options);
    return {
      simulated: ['metal3', 'hypervisors'],
      agents: nodes.agents,
      provide: () => installVinoAgent(lab),
      show: () => hostTable(lab),
    };
  },
};
