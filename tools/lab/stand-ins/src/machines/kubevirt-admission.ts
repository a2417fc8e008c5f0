// The rules of virt-api's webhook, for the fields that Plinth writes.
import { isNamespaceName } from '@plinth/api-kubernetes';
import type { VirtualMachine } from '@plinth/api-machines';
import type { Refusal } from '../admission';

const namesOf = (items: readonly { name: string }[] = []) => items.map(({ name }) => name);

const repeated = (what: string, names: readonly string[]): Refusal[] =>
  names.map((name, index) => names.indexOf(name) < index && `two ${what} are called ${name}`);

export function vmRefusals({ spec: { template, runStrategy } }: VirtualMachine): Refusal[] {
  const { hostname, domain } = template.spec;
  const disks = namesOf(domain.devices.disks);
  const volumes = namesOf(template.spec.volumes);
  const interfaces = namesOf(domain.devices.interfaces);
  const networks = namesOf(template.spec.networks);
  return [
    !runStrategy && 'runStrategy must be set',
    hostname && !isNamespaceName(hostname) && `the hostname ${hostname} is no DNS label`,
    ...disks.map((name) => !isNamespaceName(name) && `the disk name ${name} is no DNS label`),
    ...disks.map((name) => !volumes.includes(name) && `the disk ${name} has no volume`),
    ...interfaces.map(
      (name) =>
        !/^[\w-]+$/.test(name) &&
        `the interface name ${name} has other characters than letters, digits, - and _`,
    ),
    ...interfaces.map((name) => !networks.includes(name) && `the interface ${name} has no network`),
    ...networks.map((name) => !interfaces.includes(name) && `the network ${name} has no interface`),
    ...repeated('disks', disks),
    ...repeated('volumes', volumes),
    ...repeated('networks', networks),
  ];
}
