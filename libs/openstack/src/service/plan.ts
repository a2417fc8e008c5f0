import { done, type Outcome, summarize } from '@plinth/conditions';
import { inOrder, type Plan, type Step } from '@plinth/runtime';
import { customConfigProblems, type Files, overwriteProblems, planConfig } from '../config/files';
import { planDatabase } from '../database/plan';
import { planServices, urlsOf } from '../exposure';
import { planRbac } from '../rbac';
import { planRegistration } from '../registration/catalog';
import { checkKeystone, planLogin } from '../registration/login';
import { planRelease } from '../release/plan';
import { planSchemaSync } from '../release/schema';
import { checkTls } from '../tls';
import { checkAttachments } from '../workload/attachments';
import { selectorOf } from '../workload/deployment';
import { commonMounts, joinMounts } from '../workload/pod';
import { probeProblems } from '../workload/probes';
import { planRollout } from '../workload/rollout';
import { sharedSpecProblems } from './check-spec';
import type { Configuration, ExposureStep, PlanHooks } from './hooks';
import type { ServiceInputs } from './inputs';
import { jobPods, renderFiles } from './render';
import { checkServing } from './serving';
import type { ServiceFacts } from './status';
import { STEPS } from './steps';

export interface ServicePlan extends Plan {
  /** Absent for an object that runs no workload. */
  readonly facts?: ServiceFacts;
}

function planExposure({ subject, exposures, services, deployment }: ServiceInputs): ExposureStep {
  const work = planServices(subject, exposures, services, selectorOf(subject, deployment));
  return { ...STEPS.exposure, ...work, urls: urlsOf(subject, exposures) };
}

function specProblems(inputs: ServiceInputs, configuration: Configuration): Outcome[] {
  const { files = {}, mountPoints = [], server } = configuration;
  return [
    ...sharedSpecProblems(inputs),
    ...customConfigProblems(inputs.subject),
    ...(configuration.specProblems ?? []),
    ...overwriteProblems(inputs.subject, [...mountPoints, ...Object.keys(files)]),
    ...probeProblems(server?.probes),
  ];
}

/** The steps of every service, in the one order that they all have. */
export function planService<Inputs extends ServiceInputs, Config extends Configuration>(
  inputs: Inputs,
  hooks: PlanHooks<Inputs, Config>,
): ServicePlan {
  const { api, subject, names, catalog } = inputs;
  const duplicate = checkServing(api, inputs.serving);
  if (duplicate) return { steps: [{ ...STEPS.input, outcome: duplicate }] };
  const instead = hooks.planInstead?.(inputs);
  if (instead) return instead;

  const services = planExposure(inputs);
  const exposure = hooks.expose?.(inputs, services) ?? services;
  const { input, database, account, connection } = planDatabase(subject, inputs.database);
  const surroundings = { connection, urls: exposure.urls };
  const configuration = hooks.configure(inputs, surroundings);
  const login = catalog && planLogin(inputs, catalog);
  const problems = [...specProblems(inputs, configuration), ...(login?.specProblems ?? [])];
  const { files, jobFiles, scripts, inputHash } = renderFiles(inputs, configuration, connection, login);

  const mountsOf = (chosen: Files) =>
    joinMounts(commonMounts(subject, chosen), configuration.mounts ?? joinMounts());
  const secrets = [connection.password, ...(configuration.secrets ?? []), ...(login?.secrets ?? [])];
  const jobs = { podFor: jobPods(subject, mountsOf(jobFiles)), config: inputHash, secrets };
  const release = planRelease(inputs, jobs);
  const pod = jobs.podFor(names.dbSync, release.image, subject.profile.syncSchema, {
    asleep: configuration.isSyncAsleep,
  });
  const schema = planSchemaSync(inputs, jobs, release, { pod, connection });
  const rollout = planRollout(inputs, {
    ...configuration.server,
    image: release.image,
    mounts: [mountsOf(files), ...(configuration.server?.mounts ?? [])],
    inputHash,
    secrets,
  });
  const prepared = { ...surroundings, configuration, isSpecValid: problems.length === 0, jobs, release };
  const { keys, beforeRollout = [], others = [], ...extension } = hooks.extend?.(inputs, prepared) ?? {};

  const needsKeys = keys ? [keys.id] : [];
  const inputProblems = [...(configuration.inputProblems ?? []), ...(login?.inputProblems ?? []), input];
  const prerequisites: Step[] = [
    { ...STEPS.spec, outcome: summarize(problems) },
    ...planRbac(subject, inputs.rbac),
    { ...STEPS.input, outcome: summarize(inputProblems) },
    { ...STEPS.database, ...database },
    // The backup that brings lost keys brings the account too, so a new account waits for them.
    ...(account ? [{ ...STEPS.account, ...account, needs: inputs.database.account ? [] : needsKeys }] : []),
    ...(configuration.dependencies ?? []),
    // Before the configuration, which turns TLS on: a running pod that restarts would find no certificate.
    { ...STEPS.tls, outcome: checkTls(subject, inputs.tls) },
    ...(catalog ? [{ ...STEPS.keystone, outcome: checkKeystone(catalog) }] : []),
  ];
  // The files have blanks for whatever is not ready, and are then kept out of the plan.
  const isComplete = prerequisites.every(({ outcome }) => outcome.kind === 'ready');
  const config = isComplete ? planConfig(subject, inputs.config, files, scripts) : { outcome: done };

  const steps: Step[] = [
    ...(keys ? [keys] : []),
    ...inOrder([...prerequisites, { ...STEPS.config, ...config, needs: needsKeys }]),
    // The Services and the schema do not wait for each other.
    ...inOrder([exposure], [STEPS.config.id]),
    ...inOrder(
      [{ ...STEPS.attachments, outcome: checkAttachments(inputs.attachments) }, ...schema.sequence],
      [STEPS.config.id],
    ),
    // After the schema, so that new pods never meet an old one.
    ...inOrder([...beforeRollout, ...rollout.sequence], [exposure.id, STEPS.schemaRecord.id]),
    ...rollout.afterwards,
    ...release.afterwards,
    ...others,
    ...(catalog ? planRegistration(inputs, catalog, exposure.urls) : []),
  ];
  return {
    steps,
    wakeAt: extension.wakeAt,
    irreversible: release.irreversible,
    facts: {
      inputHash,
      jobs: [schema.job, ...(extension.jobs ?? [])],
      release: release.status,
      urls: exposure.urls,
      databaseHostname: connection.host,
      attachments: rollout.attachments,
    },
  };
}
