import type { Stage } from './act';
import { controlplane } from './acts/controlplane';
import { keystone } from './acts/keystone';
import { netconfig } from './acts/netconfig';
import { placement } from './acts/placement';
import { vinoBmh } from './acts/vino-bmh';
import { applyExamples, waitForExamples } from './examples';

const ACTS = [netconfig, vinoBmh, controlplane, keystone, placement];

export const FOREIGN_KINDS = [...new Set(ACTS.flatMap(({ foreignKinds }) => foreignKinds))];

/** Starts every stand-in. The apps are the caller's to start, as processes or as pods. */
export async function raiseCurtain(stage: Stage) {
  const performances = await Promise.all(ACTS.map(async (act) => ({ ...act, ...(await act.begin(stage)) })));
  async function provide(): Promise<void> {
    for (const performance of performances) await performance.provide?.();
  }
  return {
    provide,
    kubelet: performances.find(({ kubelet }) => kubelet)?.kubelet,
    /** By app. */
    flags: new Map(performances.map(({ app, flags = {} }) => [app, flags])),
    simulated: performances.flatMap(({ simulated }) => simulated),
    /** Applies the examples, and resolves to what there is to show once they are all ready. */
    async perform(signal: AbortSignal): Promise<string> {
      await applyExamples(stage.lab);
      await provide();
      await waitForExamples(
        stage.lab,
        ACTS.flatMap(({ awaited }) => awaited),
        signal,
      );
      return (await Promise.all(performances.flatMap(({ show }) => show?.() ?? []))).join('\n\n');
    },
  };
}
