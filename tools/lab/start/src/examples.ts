import { IpSet, NetConfig } from '@plinth/api-director';
import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { findCondition, isCurrent, isReady, isTrue, type Reported } from '@plinth/conditions';
import { type Lab, until } from '@plinth/lab';

type Example = KubeObject & Reported;

export const EXAMPLES = 'deploy/examples';

/** Applies the examples as a user would. */
export const applyExamples = (lab: Lab): Promise<string> => lab.kubectl(['apply', '-R', '-f', EXAMPLES]);

/** Returns the NetConfigs once everything is ready. */
export function waitForExamples(lab: Lab, signal: AbortSignal): Promise<NetConfig[]> {
  const stall = new AbortController();
  return until(
    async () => {
      // In this order, so that the NetConfigs are at least as recent as the sets that were seen ready.
      const sets = (await lab.client.list(IpSet)).items;
      const configs = (await lab.client.list(NetConfig)).items;
      const identity = await Promise.all([
        lab.client.list(KeystoneApi),
        lab.client.list(KeystoneService),
        lab.client.list(KeystoneEndpoint),
      ]);
      const pending = [...configs, ...sets, ...identity.flatMap(({ items }): Example[] => items)].filter(
        (object) => !isReady(object),
      );
      if (pending.length === 0) return configs;
      const causes = pending.map(
        (object) =>
          `  ${nameOf(object)}: ${findCondition(object.status?.conditions, 'Ready')?.message ?? 'no status yet'}`,
      );
      const error = new Error(`the examples did not become ready:\n${causes.join('\n')}`);
      if (pending.some((object) => isCurrent(object) && isTrue(object.status?.conditions, 'Stalled')))
        stall.abort(error);
      throw error;
    },
    { signal: AbortSignal.any([signal, stall.signal]), timeoutMs: 240_000 },
  );
}
