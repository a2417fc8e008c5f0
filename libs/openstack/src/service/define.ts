import { isRecord, type Kind } from '@plinth/api-kubernetes';
import { ADDED_SERVICE_FIELDS } from '@plinth/api-openstack';
import {
  type Additions,
  type Controller,
  defineController,
  type DurableState,
  type Sources,
  type StepResult,
} from '@plinth/runtime';
import { reportSteps } from '../conditions';
import { withChecks, withoutUnproved } from '../health/check';
import type { Monitor } from '../health/monitor';
import { REGISTRATION_TEXTS } from '../registration/catalog';
import { type DefaultImages, imageFor } from '../release/image';
import { type Texts, TEXTS } from '../texts';
import { reportFailure } from '../unplanned';
import { gatherService, usualLayout } from './gather';
import type { Configuration, PlanHooks, TeardownHooks } from './hooks';
import type { Layout, ServiceInputs } from './inputs';
import { planService, type ServicePlan } from './plan';
import { type ServiceState, serviceState } from './restore';
import { checkServing } from './serving';
import { type ServiceFacts, serviceStatus } from './status';
import type { Owner, Profile, ServiceObject, Subject } from './subject';
import { planTeardown } from './teardown';

type Inputs<Api extends Owner, Own> = ServiceInputs<Api> & Own;

/** `Stored` is the object as it is read, `Api` the same with its defaults, and `Own` what the service gathers itself. */
export interface ServiceDefinition<
  Stored extends ServiceObject,
  Api extends Stored & Owner,
  Own,
  Config extends Configuration,
>
  extends PlanHooks<Inputs<Api, Own>, Config>, TeardownHooks<Inputs<Api, Own>> {
  readonly profile: Profile;
  readonly resource: Kind<Stored> & { readonly withDefaults: (object: Stored) => Api };
  readonly images: DefaultImages;
  readonly monitor: Monitor;
  /** Where the service differs from `usualLayout`. */
  readonly layout?: (api: Api) => Partial<Layout>;
  readonly gather: (shared: ServiceInputs<Api>, sources: Sources) => Own | Promise<Own>;
  /** Adds the service's own state to what a restored object waits for. */
  readonly state?: (inputs: Inputs<Api, Own>, shared: ServiceState) => DurableState;
  /** Its own fields that the original's CRD lacks. */
  readonly additions?: Pick<Additions, 'spec' | 'status'>;
  /** The wording of the service's own conditions. */
  readonly texts?: Readonly<Record<string, Texts>>;
  /** The service's own status fields. `facts` are absent where `planInstead` made the plan. */
  readonly status?: (
    inputs: Inputs<Api, Own>,
    results: readonly StepResult[],
    facts: ServiceFacts | undefined,
  ) => Stored['status'];
}

/** The controller of an OpenStack API service: one gather, order of steps, report and teardown for all of them. */
export function defineService<
  Stored extends ServiceObject,
  Api extends Stored & Owner,
  Own,
  Config extends Configuration,
>(definition: ServiceDefinition<Stored, Api, Own, Config>): Controller {
  const { profile, resource, monitor } = definition;
  const [finalizer, ...aliases] = profile.finalizers;
  const texts = new Map(Object.entries({ ...TEXTS, ...REGISTRATION_TEXTS, ...definition.texts }));
  const hasDependants = definition.awaitDependants !== undefined;

  async function gather(stored: Stored, sources: Sources): Promise<Inputs<Api, Own>> {
    const api = resource.withDefaults(stored);
    const subject: Subject = { profile, owner: api };
    const layout = { ...usualLayout(subject), ...definition.layout?.(api) };
    const found = await gatherService(subject, layout, sources);
    const checking = {
      results: monitor.resultsOf(api),
      resolved: monitor.resolved,
      intervalMs: sources.replica && monitor.intervalMs,
    };
    const shared = { ...found, api, checking, image: imageFor(found, definition.images) };
    return { ...shared, ...(await definition.gather(shared, sources)) };
  }

  function report(
    inputs: Inputs<Api, Own>,
    results: readonly StepResult[],
    now: Date,
    { facts, checks = [] }: ServicePlan,
  ): Stored['status'] {
    const stored: Stored = inputs.api;
    const before: Stored['status'] = stored.status;
    const status = { ...before, ...reportSteps(stored, withoutUnproved(results, checks), texts, now) };
    if (checkServing(stored, inputs.serving)) return status;
    const fields = facts ? serviceStatus(inputs, results, facts) : { hash: before?.hash };
    return {
      ...status,
      ...fields,
      hash: withChecks(fields.hash, checks),
      ...definition.status?.(inputs, results, facts),
    };
  }

  return defineController<Stored, Inputs<Api, Own>, ServicePlan>({
    kind: resource,
    gather,
    plan: (inputs) => planService(inputs, definition),
    state: (inputs) => definition.state?.(inputs, serviceState(inputs)) ?? serviceState(inputs),
    additions: {
      spec: [...ADDED_SERVICE_FIELDS, ...(definition.additions?.spec ?? [])],
      status: definition.additions?.status,
      isPruned: ({ hash, selector }) => isRecord(hash) && hash.input !== undefined && selector === undefined,
    },
    // Without dependants, an orphaning delete is like any other.
    marker: hasDependants ? () => ({}) : undefined,
    finalizer: {
      name: finalizer,
      aliases,
      plan: (inputs) => planTeardown(inputs, definition, false),
      planOrphaning: hasDependants ? (inputs) => planTeardown(inputs, definition, true) : undefined,
    },
    start({ path }, { api, now }, { checks = [] }, wake) {
      for (const { check } of checks)
        if (check.condition === path && 'probe' in check) monitor.start(api, check, now, wake);
    },
    report,
    reportFailure,
  });
}
