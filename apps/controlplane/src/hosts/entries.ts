import type { HostStatus } from '@plinth/api-director';
import { annotationOf, compareText, type KubeObject } from '@plinth/api-kubernetes';
import { DELETE_MARK, UNASSIGNED } from '../common/names';

export type HostMap = Record<string, HostStatus>;

/** With the schema's defaults, or the stored status would never equal ours, and with what the original's CRD requires. */
export const hostMap = (hosts: readonly HostStatus[]): HostMap =>
  Object.fromEntries(
    hosts.map(({ hostRef = UNASSIGNED, annotatedForDeletion = false, ...host }) => [
      host.hostname,
      {
        ...host,
        hostRef,
        annotatedForDeletion,
        provisioningState: host.provisioningState ?? '',
        userDataSecretName: host.userDataSecretName ?? '',
        networkDataSecretName: host.networkDataSecretName ?? '',
      },
    ]),
  );

export const isMarked = (machine: KubeObject): boolean =>
  /^(true|yes)$/i.test(annotationOf(machine, DELETE_MARK) ?? '');

/** `x-2` comes before `x-10`. */
export const byNumber = (a: string, b: string): number => a.length - b.length || compareText(a, b);

/** `hostnames`, and as many more as make `count`, with the lowest free numbers. */
export function filledUp(hostnames: Iterable<string>, role: string, count: number): string[] {
  const all = new Set(hostnames);
  for (let number = 0; all.size < count; number++) all.add(`${role.toLowerCase()}-${number}`);
  return [...all].sort(byNumber);
}

/** `hostnames` with as many of the `spare` ones left out as bring them down to `count`, highest number first. */
export function trimmed(
  hostnames: readonly string[],
  count: number,
  isSpare: (hostname: string) => boolean,
): string[] {
  const spare = hostnames.filter(isSpare).sort(byNumber).reverse();
  const dropped = new Set(spare.slice(0, Math.max(0, hostnames.length - count)));
  return hostnames.filter((hostname) => !dropped.has(hostname));
}
