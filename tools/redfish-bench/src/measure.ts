import { type Lab, until } from '@plinth/lab';
import type { Redfish } from './redfish';
import { readyVms, residentMiB, setCount, startAgent, startSushyTools } from './services';

const VMS = 50;
const ROUNDS = 4;
const NEW_VMS = 5;

async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function summary(times: readonly number[]): string {
  const sorted = times.toSorted((a, b) => a - b);
  const shown = (index: number) => (sorted.at(index) ?? NaN).toFixed(1);
  return `${shown(sorted.length >> 1)} ms (at most ${shown(-1)})`;
}

type Request = (service: Redfish, system: string, round: number) => Promise<void>;

const queryPower: Request = (service, system) => service.queryPower(system);
const changeBoot: Request = (service, system, round) => service.setBoot(system, round % 2 ? 'Hdd' : 'Pxe');

/** Gives the rows of a table, with the agent in its second column and sushy-tools in its third. */
export async function measure(
  lab: Lab,
  say: (message: string) => void,
  signal: AbortSignal,
): Promise<string[][]> {
  say(`Defining ${VMS} VMs`);
  const agent = await startAgent(lab, VMS, signal);
  const sushy = await startSushyTools(lab);
  for (const service of [agent, sushy]) lab.onStop(() => service.close());
  const vms = await readyVms(lab, signal);
  await until(() => sushy.queryPower(vms[0]?.uuid ?? ''), { signal });

  /** The services take turns. sushy-tools would answer a VM's name with a redirect to its UUID. */
  async function compare(what: string, request: Request, systems = vms, rounds = ROUNDS): Promise<string[]> {
    say(what);
    const ours: number[] = [];
    const theirs: number[] = [];
    for (let round = 0; round < rounds; round++)
      for (const { name, uuid } of systems) {
        signal.throwIfAborted();
        ours.push(await timeOf(() => request(agent, name, round)));
        theirs.push(await timeOf(() => request(sushy, uuid, round)));
      }
    return [what, summary(ours), summary(theirs)];
  }

  const rows = [
    await compare('A power query', queryPower),
    await compare('A boot change, VM off', changeBoot),
  ];
  const memory = await Promise.all([residentMiB('agent'), residentMiB('sushy-tools')]);
  say('New VMs');
  const delays: number[] = [];
  for (let count = VMS + 1; count <= VMS + NEW_VMS; count++) {
    const answers = () => until(() => agent.queryPower(`vm-${count - 1}`), { intervalMs: 20, signal });
    delays.push(await timeOf(() => setCount(lab, count).then(answers)));
    await readyVms(lab, signal);
  }
  await agent.switchOn('vm-49');
  return [
    ...rows,
    await compare(
      'A boot change, VM on',
      changeBoot,
      vms.filter(({ name }) => name === 'vm-49'),
      VMS,
    ),
    ['Memory', ...memory.map((size) => `${size.toFixed(0)} MiB`)],
    ['From a higher count to an answer', summary(delays), ''],
  ];
}
