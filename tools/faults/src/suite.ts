import type { Lab } from '@plinth/lab';
import { type Fault, FAULTS } from './faults';
import { bundleOf, type Mutant } from './mutants';
import { type Outcome, Run } from './run';
import type { Snapshot } from './snapshot';
import { type StandIns, startStandIns } from './stand-ins';
import type { Story } from './stories/story';
import { Wire } from './wire';
import { namespaceOfRun, Witness } from './witness';

export interface Selection {
  readonly stories: readonly Story[];
  readonly faults: readonly string[];
  readonly mutants: readonly Mutant[];
  readonly seed: number;
}

export interface Result extends Pick<Outcome, 'problems' | 'blows' | 'log'> {
  readonly app: string;
  readonly fault: string;
}

/** One app's runs, one after the other, behind a wire of its own. */
class Lane {
  private static runs = 0;
  private expected: readonly Snapshot[] | undefined;

  constructor(
    private readonly shared: { lab: Lab; standIns: StandIns; witness: Witness; seed: number },
    readonly story: Story,
    private readonly wire: Wire,
    private readonly report: (result: Result) => void,
  ) {}

  async undisturbed(): Promise<void> {
    const outcome = await this.play(undefined);
    if (outcome.problems.length === 0) this.expected = outcome.states;
    this.record('undisturbed', outcome);
  }

  async suffer(faults: readonly string[]): Promise<void> {
    for (const name of this.expected ? faults : []) this.record(name, await this.play(FAULTS[name]));
  }

  /** It passes if the mutant fails, and for the right reason. */
  async expose(mutant: Mutant, bundle: string): Promise<void> {
    if (!this.expected) return;
    const outcome = await this.play(FAULTS[mutant.fault], bundle);
    const isCaught = outcome.problems.some((problem) => mutant.finding.test(problem));
    const problems = isCaught ? [] : [`the suite did not catch ${mutant.summary}`, ...outcome.problems];
    this.record(`mutant: ${mutant.summary}`, { ...outcome, problems });
  }

  private play(fault: Fault | undefined, bundle?: string): Promise<Outcome> {
    const { shared, story, wire, expected = [] } = this;
    const setting = { ...shared, story, wire, bundle, namespace: namespaceOfRun(++Lane.runs) };
    return new Run(setting, fault && { fault, seed: shared.seed, expected }).play();
  }

  private record(fault: string, { problems, blows, log }: Outcome): void {
    this.report({ app: this.story.app, fault, blows, problems, log });
  }
}

export async function runSuite(
  lab: Lab,
  selection: Selection,
  report: (result: Result) => void,
): Promise<void> {
  const { stories, faults, mutants, seed } = selection;
  // First, since a failure to make one would otherwise end the other lanes' runs, which then look broken.
  const bundles = new Map(mutants.map((mutant) => [mutant, bundleOf(mutant, lab.folder)]));
  const shared = { lab, standIns: await startStandIns(lab), witness: await Witness.start(lab), seed };
  const lanes = await Promise.all(
    stories.map(
      async (story) =>
        new Lane(shared, story, await Wire.start(lab, shared.standIns.keystone.address), report),
    ),
  );
  const isExclusive = (name: string) => FAULTS[name]?.isExclusive === true;
  await Promise.all(
    lanes.map(async (lane) => {
      await lane.undisturbed();
      await lane.suffer(faults.filter((name) => !isExclusive(name)));
      for (const [mutant, bundle] of bundles)
        if (mutant.app === lane.story.app) await lane.expose(mutant, bundle);
    }),
  );
  for (const lane of lanes) await lane.suffer(faults.filter(isExclusive));
}
