import type { Target } from './setup';
import { controlplane } from './setups/controlplane';
import { keystone } from './setups/keystone';
import { netconfig } from './setups/netconfig';
import { placement } from './setups/placement';
import { vinoBmh } from './setups/vino-bmh';
import { applyExamples, waitForExamples } from './examples';

const SETUPS = [netconfig, vinoBmh, controlplane, keystone, placement];

export const FOREIGN_KINDS = [...new Set(SETUPS.flatMap(({ foreignKinds }) => foreignKinds))];

/** Starts every stand-in. The apps are the caller's to start, as processes or as pods. */
export async function startEnvironment(target: Target) {
  const started = await Promise.all(
    SETUPS.map(async (setup) => ({ ...setup, ...(await setup.begin(target)) })),
  );
  async function provide(): Promise<void> {
    for (const each of started) await each.provide?.();
  }
  return {
    provide,
    kubelet: started.find(({ kubelet }) => kubelet)?.kubelet,
    agents: started.find(({ agents }) => agents)?.agents,
    /** By app. */
    flags: new Map(started.map(({ app, flags = {} }) => [app, flags])),
    simulated: started.flatMap(({ simulated }) => simulated),
    /** Applies the examples, and resolves to what there is to show once they are all ready. */
    async runExamples(signal: AbortSignal): Promise<string> {
      await applyExamples(target.lab);
      await provide();
      await waitForExamples(
        target.lab,
        SETUPS.flatMap(({ awaited }) => awaited),
        signal,
      );
      return (await Promise.all(started.flatMap(({ show }) => show?.() ?? []))).join('\n\n');
    },
  };
}
