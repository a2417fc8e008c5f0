import { ControlPlane, nameProblems, VIP_ROLE } from '@plinth/api-director';
import { isNamespaceName, nameOf, sortedEntries } from '@plinth/api-kubernetes';
import { awaiting, type Outcome, type Result, stalled, summarize } from '@plinth/conditions';
import { type Consumer, holderOf, roleClash } from '../hosts/rivals';
import { specFaults } from '../hosts/set';
import { servicesOf } from './vips';

/** Why a control plane may do nothing at all, if so. */
export function refusalOf(
  plane: ControlPlane,
  version: Result<string>,
  rivals: readonly Consumer[],
): Outcome | undefined {
  const holder = holderOf(VIP_ROLE, [plane, ...rivals.filter(ControlPlane.is)]);
  if (holder && holder !== plane)
    return stalled(
      'DuplicateControlPlane',
      `a namespace can have one control plane, and this one has ${nameOf(holder)}`,
      { remedy: 'delete one of the two', awaited: awaiting(holder) },
    );
  if (version.problem) return version.problem;

  const roles = sortedEntries(plane.spec.virtualMachineRoles);
  const services = servicesOf(plane, version.value).map(([service]) => service);
  const names = [VIP_ROLE, ...services, ...roles.map(([, { roleName }]) => roleName)].map((name) =>
    name.toLowerCase(),
  );
  const faults = [
    ...nameProblems(plane),
    ...roles.flatMap(([key, { roleName, roleCount }]) =>
      specFaults(roleName, roleCount, `spec.virtualMachineRoles[${key}]`, 'roleCount'),
    ),
    ...services
      .filter((service) => !isNamespaceName(service.toLowerCase()))
      .map((service) =>
        stalled('InvalidSpec', `service ${service} cannot be a hostname`, {
          remedy: 'use letters, digits and hyphens in additionalServiceVIPs',
          field: 'spec.additionalServiceVIPs',
        }),
      ),
    ...names
      .filter((name, index) => names.indexOf(name) < index)
      .map((name) =>
        stalled('InvalidSpec', `${name} is the name of more than one role or virtual IP`, {
          remedy: 'rename one',
          field: 'spec.virtualMachineRoles',
        }),
      ),
  ];
  if (faults.length > 0) return summarize(faults);

  // Its default services follow from the version, which the status may not show yet.
  const self = { ...plane, status: { ...plane.status, ospVersion: version.value } };
  const others = rivals.filter((rival) => !ControlPlane.is(rival));
  return [VIP_ROLE, ...services].flatMap((role) => roleClash(self, role, others) ?? [])[0];
}
