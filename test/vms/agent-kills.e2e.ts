import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { complete } from '@plinth/api-kubernetes';
import { Vino } from '@plinth/api-vino';
import { until } from '@plinth/lab';
import { eventually, FILES, LabHypervisor, RUNTIME, run, VINO } from './hypervisor';

// The agent changes its node through three programs. Here each is wrapped, so that it stops once before and once after
// every command that changes something. The test then kills the agent.

jest.setTimeout(1_200_000);

const WRAPPERS = '/var/lib/vino/wrappers';
const STOPPED = `${WRAPPERS}/stopped`;
const DRIVE = '/Systems/bios-0/VirtualMedia/Cd/Actions/VirtualMedia';

const COMMANDS = {
  virsh: ['define', 'create', 'qemu-monitor-command', 'change-media', 'destroy', 'undefine'],
  'qemu-img': ['create', 'resize'],
  ip: ['link add', 'address add', 'link set', 'link delete'],
};

const wrapperOf = (program) => `#!/bin/sh
stop_once() {
  mkdir "${WRAPPERS}/$1" 2>/dev/null || return 0
  touch ${STOPPED}
  sleep infinity
}
PATH=\${PATH#*:}
for command in ${COMMANDS[program].map((command) => `'${command}'`).join(' ')} ''; do
  case " $* " in *" $command "*) break ;; esac
done
[ -n "$command" ] || exec ${program} "$@"
stop_once "before ${program} $command"
${program} "$@" || exit
stop_once "after ${program} $command"
`;

let hv;

const network = {
  name: 'boot',
  subnet: '10.23.0.0/22',
  staticAllocationStart: '10.23.0.10',
  staticAllocationStop: '10.23.0.250',
  dhcpAllocationStart: '10.23.1.0',
  dhcpAllocationStop: '10.23.1.255',
};
const set = (diskGiB) => ({
  name: 'bios',
  count: 1,
  firmware: 'bios',
  memoryMiB: 256,
  diskGiB,
  networkInterfaces: [{ name: 'eth0', network: 'boot' }],
});

/** Repeats a request until it is answered, as Ironic does. */
const send = (method, path, body) =>
  eventually(async () => {
    const { status } = await hv.redfish(method, path, body);
    expect(status).not.toBe(503);
    return status;
  });
const reset = (ResetType) => send('POST', '/Systems/bios-0/Actions/ComputerSystem.Reset', { ResetType });

/** Puts the wrappers first on the PATH of the agent's pods. */
async function wrapPrograms() {
  const { metadata } = await hv.pod('agent');
  mkdirSync(WRAPPERS);
  for (const program of Object.keys(COMMANDS))
    writeFileSync(`${WRAPPERS}/${program}`, wrapperOf(program), { mode: 0o755 });
  const path = await hv.lab.kubectl(['exec', '-n', RUNTIME, metadata.name, '--', 'printenv', 'PATH']);
  await hv.lab.kubectl([
    'set',
    'env',
    '-n',
    RUNTIME,
    'daemonset/agent.default-lab',
    `PATH=${WRAPPERS}:${path.trim()}`,
  ]);
  await eventually(async () => expect((await hv.pod('agent')).metadata.uid).not.toBe(metadata.uid));
}

async function whileKilling(work) {
  let isDone = false;
  const killing = until(
    async () => {
      if (existsSync(STOPPED)) {
        rmSync(STOPPED);
        await hv.killAndReplaceAgent();
      }
      expect(isDone).toBe(true);
    },
    { timeoutMs: 1_200_000 },
  );
  await work().finally(() => (isDone = true));
  await killing;
}

describe('an agent that is killed before and after each change to its node [slow]', () => {
  beforeAll(async () => {
    hv = await LabHypervisor.start();
  });
  afterAll(() => hv?.lab.stop());

  test('makes, boots, changes and deletes a VM as one that is left alone does', async () => {
    const spec = {
      nodeSelector: { matchLabels: { hypervisor: 'true' } },
      bmcCredentials: { username: 'admin', password: 'first-pw-1' },
      accelerator: 'emulation',
      pxeBootImageHostPort: 8090,
    };
    await hv.client.create(Vino, complete(Vino, { metadata: VINO, spec }));
    await wrapPrograms();

    await whileKilling(async () => {
      await hv.setSpec({ networks: [network], nodes: [set(1)] });
      await hv.ready();
      const [{ uuid }] = (await hv.record()).status.vms;
      expect(await run('ip', '-oneline', '-4', 'address', 'show', 'vino-boot', 'up')).toContain(
        '10.23.0.10/22',
      );

      const Boot = { BootSourceOverrideTarget: 'Pxe', BootSourceOverrideEnabled: 'Once' };
      expect(await send('PATCH', '/Systems/bios-0', { Boot })).toBe(204);
      expect(await hv.printsAfter('bios-0', () => reset('On'), /Booting from (Hard Disk|ROM)/)).toContain(
        'ROM',
      );
      await eventually(async () =>
        expect(await hv.system('bios-0')).toMatchObject({
          PowerState: 'On',
          Boot: { BootSourceOverrideEnabled: 'Disabled' },
        }),
      );
      let guest = await hv.guestAfter('bios-0', () => reset('ForceRestart'));
      await guest.run('echo kept | dd of=/dev/vda conv=fsync');

      await guest.answersThroughout(async () => {
        await send('POST', `${DRIVE}.InsertMedia`, { Image: `${FILES}/ipxe.iso` });
        await eventually(async () =>
          expect(await hv.inLibvirt('virsh', 'domblklist', 'bios-0')).toContain('media.iso'),
        );
        expect(await send('POST', `${DRIVE}.EjectMedia`, {})).toBe(204);
        await hv.setSpec({ nodes: [set(2)] });
        await hv.ready();
      });

      expect(await reset('ForceOff')).toBe(204);
      guest = await hv.guestAfter('bios-0', () => reset('On'));
      expect(await guest.run('head -c 4 /dev/vda; cat /sys/block/vda/size')).toBe(`kept${2 * 2 ** 21}`);
      expect(JSON.parse(readFileSync('/var/lib/vino/vms/bios-0/state.json', 'utf8')).uuid).toBe(uuid);
      expect(readdirSync('/var/lib/vino/vms/bios-0').sort()).toEqual([
        'console.log',
        'root.disk',
        'state.json',
      ]);

      await hv.deleteVino();
    });

    expect(await hv.leftovers()).toEqual({ vms: [], domains: [], bridges: [] });
    const steps = Object.entries(COMMANDS).flatMap(([program, commands]) =>
      commands.flatMap((command) => [`before ${program} ${command}`, `after ${program} ${command}`]),
    );
    expect(
      readdirSync(WRAPPERS)
        .filter((name) => name.includes(' '))
        .sort(),
    ).toEqual(steps.sort());
  });
});
