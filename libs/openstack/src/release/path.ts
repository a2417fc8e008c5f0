/** One Job of an upgrade. Each can run again from its start. */
export interface UpgradeStep {
  /** Ends the Job's name, and marks the step in the record. */
  readonly name: string;
  readonly condition: string;
  /** For the launcher. */
  readonly args: readonly string[];
  /** The first release that has no use for it. */
  readonly until?: number;
}

/** How a service gets from one release to the next without an outage. */
export interface UpgradePath {
  /** Its major version in OpenStack 2023.1, the first release from which the next may be skipped. */
  readonly firstSkipLevel: number;
  /** Before the pods are replaced. The old release still works after these. */
  readonly before: readonly [UpgradeStep, ...UpgradeStep[]];
  /** Once no old pod is left. After these it may not. */
  readonly after: readonly [UpgradeStep, ...UpgradeStep[]];
}

/** The step between the two, in which the Deployment rolls. */
export const ROLL = 'roll';

/** A release is a major version. */
export const releaseOf = ({ version }: { readonly version: string }): number => Number.parseInt(version, 10);

export const versionIn = (text: string | undefined): string | undefined =>
  /^\d{1,4}\.\d+[\w.+-]{0,60}$/m.exec(text ?? '')?.[0];

/** Where OpenStack supports an upgrade to: the next release, and from every second one also the one after that. */
export const successorsOf = ({ firstSkipLevel }: UpgradePath, release: number): number[] =>
  release >= firstSkipLevel && (release - firstSkipLevel) % 2 === 0
    ? [release + 1, release + 2]
    : [release + 1];

export function stepsTo({ before, after }: UpgradePath, release: number): (UpgradeStep | typeof ROLL)[] {
  const isNeeded = ({ until = Infinity }: UpgradeStep) => release < until;
  return [...before.filter(isNeeded), ROLL, ...after.filter(isNeeded)];
}

export const stepName = (step: UpgradeStep | typeof ROLL): string => (step === ROLL ? step : step.name);
