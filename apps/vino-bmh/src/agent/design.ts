// What the agent is to make on every node, checked. A template's own builder reads these fields in its own way, so
// they are checked only for a Vino that runs the agent.
import { isObjectName } from '@plinth/api-kubernetes';
import { BOOT_URL, parseCpuList, type Vino, vncPasswordOf } from '@plinth/api-vino';
import { invalidField, type Outcome, problemsIn, type Result, summarize } from '@plinth/conditions';
import type { Inputs } from '../inputs';
import type { Layout, VmSet } from '../spec/layout';
import { bridgeProblems } from './bridges';
import { flavorsIn } from './flavors';
import { type Hardware, hardwareOf } from './hardware';
import { templateProblem } from './mode';

export interface Design {
  readonly layout: Layout;
  readonly hardware: ReadonlyMap<VmSet, Hardware>;
  readonly excludedCpus: number[];
}

/** As the original's builder has it, the server is the node itself unless the Vino names one. */
export const bootUrlOf = ({ spec }: Vino, nodeAddress: string): string =>
  `http://${spec.pxeBootImageHost || nodeAddress}:${spec.pxeBootImageHostPort || 80}${spec.pxeBootImagePath || '/dualboot.ipxe'}`;

const BOOT_FIELDS = {
  pxeBootImageHost: 'it must be a host name or an IPv4 address',
  pxeBootImageHostPort: 'it must be a port from 1 to 65535',
  pxeBootImagePath: "it must start with '/', and have only letters, digits and the signs _ . / ~ -",
};

function bootProblems(vino: Vino): Outcome[] {
  return Object.entries(BOOT_FIELDS).flatMap(([field, fault]) => {
    const others = Object.fromEntries(
      Object.keys(BOOT_FIELDS)
        .filter((name) => name !== field)
        .map((name) => [name, undefined]),
    );
    const url = bootUrlOf({ ...vino, spec: { ...vino.spec, ...others } }, 'node');
    return BOOT_URL.test(url) && URL.canParse(url) ? [] : invalidField(`spec.${field}`, fault);
  });
}

function passwordProblems({ spec }: Vino): Outcome[] {
  const field = 'spec.bmcCredentials.password';
  const password = spec.bmcCredentials.password?.trim() ?? '';
  if (password === '') return [invalidField(field, 'it is empty, which would open Redfish to anyone')];
  const isCut = vncPasswordOf(password).length < Math.min(password.length, 8);
  return isCut && spec.nodes?.some(({ enableVNC }) => enableVNC)
    ? [invalidField(field, 'with enableVNC it needs eight ASCII characters, since VNC takes no others')]
    : [];
}

export function designOf(layout: Layout, inputs: Inputs): Result<Design> {
  const { vino } = inputs;
  const { configuration, nodes = [], redfish } = vino.spec;
  const flavors = inputs.flavors && flavorsIn(inputs.flavors);
  const problem = templateProblem(inputs) ?? flavors?.problem;
  if (problem) return { problem };

  const sets = [...new Set(layout.vms.map(({ set }) => set))].map((set) => ({
    set,
    hardware: hardwareOf(set, `spec.nodes[${nodes.indexOf(set.spec)}]`, flavors?.value?.get(set.name)),
  }));
  const excludedCpus = parseCpuList(configuration?.cpuExclude ?? '');
  const problems = [
    ...(excludedCpus
      ? []
      : [invalidField('spec.configuration.cpuExclude', 'it must be a list such as 0-1,8')]),
    ...(redfish?.tlsSecret && !isObjectName(redfish.tlsSecret)
      ? [invalidField('spec.redfish.tlsSecret', `"${redfish.tlsSecret}" is not the name of a Secret`)]
      : []),
    ...passwordProblems(vino),
    ...bootProblems(vino),
    ...bridgeProblems(layout, vino),
    ...problemsIn(...sets.map(({ hardware }) => hardware)),
  ];
  if (!excludedCpus || problems.length > 0) return { problem: summarize(problems) };
  const hardware = new Map(
    sets.flatMap(({ set, hardware: { value } }) => (value ? [[set, value] as const] : [])),
  );
  return { value: { layout, hardware, excludedCpus } };
}
