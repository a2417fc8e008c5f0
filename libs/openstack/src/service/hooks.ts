import type { Outcome } from '@plinth/conditions';
import type { Plan, Step, Write } from '@plinth/runtime';
import type { Files } from '../config/files';
import type { HttpdSettings } from '../config/httpd';
import type { Sections } from '../config/oslo';
import type { DatabaseConnection } from '../database/connection';
import type { Urls } from '../exposure';
import type { Check, Skipped } from '../health/check';
import type { Workload } from '../health/serving';
import type { JobSetting } from '../release/jobs';
import type { ReleasePlan } from '../release/plan';
import type { Mounts } from '../workload/pod';
import type { ApiServer } from '../workload/rollout';

// What a service may add to the shared controller. The hooks are pure, except for `gather`.

/** The Services, and whatever else makes the endpoints reachable. The URLs hold once its outcome is ready. */
export interface ExposureStep extends Step {
  readonly urls: Urls;
}

/** What a service's configuration may rest on. */
export interface Surroundings {
  readonly connection: DatabaseConnection;
  readonly urls: Urls;
}

/** What a service adds to the files and pods that all have. Nothing is written until every check here is ready. */
export interface Configuration {
  /** Options of `<name>.conf`, beside the database connection and Keystone's middleware. */
  readonly sections: Sections;
  /** Options that a running pod has no need to restart for. */
  readonly liveSections?: Sections;
  /** More files for `/etc/<name>`. */
  readonly files?: Files;
  /** Files of the image's own folder, which Plinth's hides. The user's own replace them. */
  readonly defaultFiles?: Files;
  /** Names in that folder that the service mounts something on. */
  readonly mountPoints?: readonly string[];
  readonly httpd?: Partial<Pick<HttpdSettings, 'processes' | 'files'>>;
  readonly specProblems?: readonly Outcome[];
  /** What is wrong with the Secrets that the spec names. */
  readonly inputProblems?: readonly Outcome[];
  /** Steps for the neighbours that the files rest on. They run in order, after the database's. */
  readonly dependencies?: readonly Step[];
  /** Values to keep out of messages, which may quote a log. */
  readonly secrets?: readonly string[];
  /** Values that are in no file, and that the pods must restart for all the same. */
  readonly restartOn?: readonly unknown[];
  /** The ports that the pods dial, beside those of the database and of Keystone. */
  readonly dials?: readonly number[];
  /** Mounted in every pod, those of Jobs too. */
  readonly mounts?: Mounts;
  /** The Job that migrates the schema only sleeps, for debugging. */
  readonly isSyncAsleep?: boolean;
  readonly server?: Pick<ApiServer, 'probes' | 'asleep' | 'dropUnused'> & {
    readonly mounts?: readonly Mounts[];
  };
}

/** What the shared plan has worked out by the time a service adds its own steps. */
export interface Prepared<Config extends Configuration> extends Surroundings {
  readonly configuration: Config;
  readonly isSpecValid: boolean;
  readonly jobs: JobSetting;
  readonly release: ReleasePlan;
  readonly workload: Workload;
}

/** A Job whose success `status.hash` records under `key`, once `step` is ready. */
export interface RecordedJob {
  readonly key: string;
  readonly hash: string;
  readonly step: Pick<Step, 'id'>;
}

/** A service's own steps. */
export interface Extension {
  /**
   * Keeps keys that cannot be made again. It waits for no other step, so a neighbour that is down does not stop it. The
   * configuration and a new database account wait for it.
   */
  readonly keys?: Step;
  /** They run in order once the schema and the Services are ready, and before the pods. */
  readonly beforeRollout?: readonly Step[];
  /** These name their own needs. */
  readonly others?: readonly Step[];
  readonly jobs?: readonly RecordedJob[];
  /** What is tried again and again. A service in the catalog gets the check behind `ServingReady` without this. */
  readonly checks?: readonly (Check | Skipped)[];
  readonly wakeAt?: Date;
}

export interface PlanHooks<Inputs, Config extends Configuration> {
  /** The whole plan, for a spec that asks for no workload. */
  readonly planInstead?: (inputs: Inputs) => (Plan & Pick<Extension, 'checks'>) | undefined;
  readonly expose?: (inputs: Inputs, services: ExposureStep) => ExposureStep;
  readonly configure: (inputs: Inputs, surroundings: Surroundings) => Config;
  readonly extend?: (inputs: Inputs, prepared: Prepared<Config>) => Extension;
}

export interface TeardownHooks<Inputs> {
  /** The first step of a deletion. In an orphaning delete the dependants stay, and it must not wait for them. */
  readonly awaitDependants?: (inputs: Inputs, isOrphaning: boolean) => Step;
  /** More writes to make before the object goes, such as removing its finalizer from neighbours. */
  readonly onDeletion?: (inputs: Inputs) => readonly Write[];
}
