import { IpPool } from '@plinth/api-vino';
import { done, stalled } from '@plinth/conditions';
import { type Step, update } from '@plinth/runtime';
import type { Ledger } from './ledger';

/** etcd refuses an object of 1.5 MiB. */
const MAX_POOL_BYTES = 1024 * 1024;

/** One write for each pool that has changed, against the version that was read. */
export function poolSteps(ledger: Ledger, namespace: string): Step[] {
  return ledger.drafts
    .filter((draft) => draft.needsWriting)
    .map(({ name, spec, live }) => {
      const id = `pool/${name}`;
      const grows = spec.allocatedIPs.length > (live?.spec.allocatedIPs.length ?? 0);
      if (grows && JSON.stringify(spec).length > MAX_POOL_BYTES)
        return {
          id,
          outcome: stalled('TooLarge', `IPPool ${name} would pass ${MAX_POOL_BYTES} bytes`, {
            remedy: 'spread the hosts over more subnets',
            field: 'spec.networks',
          }),
        };
      return {
        id,
        writes: [update(IpPool, { metadata: live?.metadata ?? { namespace, name }, spec }, live)],
        outcome: done,
      };
    });
}
