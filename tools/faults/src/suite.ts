import type { Lab } from '@plinth/lab';
import type { Fault } from './fault';
import { FAULTS } from './faults';
import { bundleOf, type Mutant } from './mutants';
import { type Outcome, Run } from './run';
import type { Snapshot } from './snapshot';
import { type StandIns, startStandIns } from './stand-ins';
import type { Lifecycle } from './lifecycles/lifecycle';
import { AppProxy } from './app-proxy';
import { namespaceOfRun, Recorder } from './recorder';

export interface Selection {
  readonly lifecycles: readonly Lifecycle[];
  readonly faults: readonly string[];
  readonly mutants: readonly Mutant[];
  readonly seed: number;
}

export interface Result extends Pick<Outcome, 'problems' | 'injections' | 'log'> {
  readonly app: string;
  readonly fault: string;
}

/** One app's runs, one after the other, through a proxy of its own. */
class AppRuns {
  private static runs = 0;
  private expected: readonly Snapshot[] | undefined;

  constructor(
    private readonly shared: { lab: Lab; standIns: StandIns; recorder: Recorder; seed: number },
    readonly lifecycle: Lifecycle,
    private readonly appProxy: AppProxy,
    private readonly report: (result: Result) => void,
  ) {}

  async undisturbed(): Promise<void> {
    const outcome = await this.execute(undefined);
    if (outcome.problems.length === 0) this.expected = outcome.states;
    this.record('undisturbed', outcome);
  }

  async disturbed(faults: readonly string[]): Promise<void> {
    for (const name of this.expected ? faults : []) this.record(name, await this.execute(FAULTS[name]));
  }

  /** It passes if the mutant fails, and for the right reason. */
  async expose(mutant: Mutant, bundle: string): Promise<void> {
    if (!this.expected) return;
    const outcome = await this.execute(FAULTS[mutant.fault], bundle);
    const isCaught = outcome.problems.some((problem) => mutant.finding.test(problem));
    const problems = isCaught ? [] : [`the suite did not catch ${mutant.summary}`, ...outcome.problems];
    this.record(`mutant: ${mutant.summary}`, { ...outcome, problems });
  }

  private execute(fault: Fault | undefined, bundle?: string): Promise<Outcome> {
    const { shared, lifecycle, appProxy, expected = [] } = this;
    const setting = { ...shared, lifecycle, appProxy, bundle, namespace: namespaceOfRun(++AppRuns.runs) };
    return new Run(setting, fault && { fault, seed: shared.seed, expected }).execute();
  }

  private record(fault: string, { problems, injections, log }: Outcome): void {
    this.report({ app: this.lifecycle.app, fault, injections, problems, log });
  }
}

export async function runSuite(
  lab: Lab,
  selection: Selection,
  report: (result: Result) => void,
): Promise<void> {
  const { lifecycles, faults, mutants, seed } = selection;
  // First, since a failure to make one would otherwise end the other apps' runs, which then look broken.
  const bundles = new Map(mutants.map((mutant) => [mutant, bundleOf(mutant, lab.folder)]));
  const shared = { lab, standIns: await startStandIns(lab), recorder: await Recorder.start(lab), seed };
  const allRuns = await Promise.all(
    lifecycles.map(
      async (lifecycle) =>
        new AppRuns(shared, lifecycle, await AppProxy.start(lab, shared.standIns.keystone.address), report),
    ),
  );
  const isExclusive = (name: string) => FAULTS[name]?.isExclusive === true;
  await Promise.all(
    allRuns.map(async (runs) => {
      await runs.undisturbed();
      await runs.disturbed(faults.filter((name) => !isExclusive(name)));
      for (const [mutant, bundle] of bundles)
        if (mutant.app === runs.lifecycle.app) await runs.expose(mutant, bundle);
    }),
  );
  for (const runs of allRuns) await runs.disturbed(faults.filter(isExclusive));
}
