import { Random } from '@plinth/lab/random';
import type { Lab } from '@plinth/lab';
import { startLab } from '../stand-ins';
import { certificatesFirst, seededOrder, veleroOrder } from './backup';
import { Cloud } from './cloud';
import { tryRestore } from './restore';
import { tryTypos, type Verdict } from './typo';

/** The faults that people cause. They are made on the examples, with all five apps running. */
export const MISTAKES = {
  restore: "The examples saved, lost, and restored in Velero's order and in seeded ones",
  typo: 'Each field of the examples mistyped, and then corrected',
};

export interface MistakeSelection {
  readonly faults: readonly string[];
  /** Those whose examples get typos. */
  readonly apps: readonly string[];
  readonly seed: number;
  readonly isQuick: boolean;
  readonly bundles: string;
}

export interface MistakeResult extends Verdict {
  readonly app: string;
  readonly fault: string;
  readonly log: string;
}

interface Trial {
  readonly app: string;
  readonly fault: string;
  execute(cloud: Cloud): Promise<Verdict>;
}

function trialsOf({ faults, apps, seed, isQuick }: MistakeSelection): Trial[] {
  const typos = apps.map((app): Trial => ({
    app,
    fault: 'typo',
    execute: (cloud) => tryTypos(cloud, app, new Random(seed), isQuick ? 3 : Infinity),
  }));
  const seeds = Array.from({ length: isQuick ? 1 : 5 }, (_, index) => seed + index);
  const earlyCertificates: Trial = {
    app: 'all',
    fault: 'restore: certificates first',
    execute: (cloud) => cloud.makeCas().then(() => tryRestore(cloud, certificatesFirst)),
  };
  const restores: Trial[] = [
    { app: 'all', fault: "restore: Velero's order", execute: (cloud) => tryRestore(cloud, veleroOrder) },
    ...(isQuick ? [] : [earlyCertificates]),
    ...seeds.map((each): Trial => ({
      app: 'all',
      fault: `restore: order ${each}`,
      execute: (cloud) => tryRestore(cloud, (backup) => seededOrder(backup, new Random(each))),
    })),
  ];
  return [...(faults.includes('typo') ? typos : []), ...(faults.includes('restore') ? restores : [])];
}

/** A trial that fails may leave the cloud broken, so the next gets a new one. */
export async function runMistakes(
  selection: MistakeSelection,
  report: (result: MistakeResult) => void,
): Promise<void> {
  let lab: Lab | undefined;
  let cloud: Cloud | undefined;
  try {
    for (const trial of trialsOf(selection)) {
      lab ??= await startLab();
      cloud ??= await Cloud.start(lab, selection.bundles);
      const { injections, problems } = await trial.execute(cloud);
      const all = [
        ...problems,
        ...cloud.deaths(),
        ...(injections === 0 ? ['the fault was never injected'] : []),
      ];
      report({ app: trial.app, fault: trial.fault, injections, problems: all, log: cloud.log() });
      if (all.length === 0) continue;
      await lab.stop();
      lab = cloud = undefined;
    }
  } finally {
    await lab?.stop();
  }
}
