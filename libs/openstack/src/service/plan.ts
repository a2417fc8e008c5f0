import { done, type Outcome, summarize } from '@plinth/conditions';
import { inOrder, type Plan, type Step } from '@plinth/runtime';
import { customConfigProblems, readConfigSecrets } from '../config/custom';
import { overwriteProblems } from '../config/files';
import { keyOf, planRevision } from '../config/revision';
import { planDatabase } from '../database/plan';
import { planServices, urlsOf } from '../exposure';
import { type Check, type CheckPlan, planCheck, type Skipped } from '../health/check';
import { serviceUserCheck } from '../health/service-user';
import { planNetworkPolicy, portsOf } from '../network/policy';
import { exposeProblems, planRoute } from '../network/route';
import { planRbac } from '../rbac';
import { planRegistration } from '../registration/catalog';
import { checkKeystone, planLogin } from '../registration/login';
import { checkTls } from '../tls';
import { checkAttachments } from '../workload/attachments';
import { selectorOf } from '../workload/deployment';
import { probeProblems } from '../workload/probes';
import { sharedSpecProblems } from './check-spec';
import type { Configuration, ExposureStep, PlanHooks } from './hooks';
import type { ServiceInputs } from './inputs';
import { renderFiles } from './render';
import { checkServing } from './serving';
import type { ServiceFacts } from './status';
import { STEPS } from './steps';
import { planWorkloads } from './workloads';

const MYSQL_PORT = 3306;

export interface ServicePlan extends Plan {
  /** Absent for an object that runs no workload. */
  readonly facts?: ServiceFacts;
  readonly checks?: readonly CheckPlan[];
}

function planExposure({ subject, exposures, services, deployment }: ServiceInputs): ExposureStep {
  const work = planServices(subject, exposures, services, selectorOf(subject, deployment));
  return { ...STEPS.exposure, ...work, urls: urlsOf(subject, exposures) };
}

/** The checks need no other step, and none needs them. So they go on during a held change, and hold up no repair. */
function checked(
  inputs: ServiceInputs,
  plan: ServicePlan,
  wanted: readonly (Check | Skipped)[] = [],
): ServicePlan {
  const checks = wanted.map((check) => planCheck(check, inputs.api, inputs.checking, inputs.now));
  const times = [plan, ...checks].flatMap(({ wakeAt }) => wakeAt ?? []);
  return {
    ...plan,
    checks,
    steps: [...plan.steps, ...checks.map(({ step }) => step)],
    wakeAt: times.toSorted((a, b) => a.getTime() - b.getTime())[0],
  };
}

function specProblems(inputs: ServiceInputs, configuration: Configuration): Outcome[] {
  const { files = {}, mountPoints = [], server } = configuration;
  return [
    ...sharedSpecProblems(inputs),
    ...customConfigProblems(inputs.subject),
    ...exposeProblems(inputs.subject),
    ...(configuration.specProblems ?? []),
    ...overwriteProblems(inputs.subject, [...mountPoints, ...Object.keys(files).map(keyOf)]),
    ...probeProblems(server?.probes),
  ];
}

/** The steps of every service, in the one order that they all have. */
export function planService<Inputs extends ServiceInputs, Config extends Configuration>(
  inputs: Inputs,
  hooks: PlanHooks<Inputs, Config>,
): ServicePlan {
  const { api, subject, catalog } = inputs;
  const duplicate = checkServing(api, inputs.serving);
  if (duplicate) return { steps: [{ ...STEPS.input, outcome: duplicate }] };
  const instead = hooks.planInstead?.(inputs);
  if (instead) return checked(inputs, { steps: instead.steps }, instead.checks);

  const services = planExposure(inputs);
  const exposure = hooks.expose?.(inputs, services) ?? services;
  const { input, database, account, connection } = planDatabase(subject, inputs.database);
  const { url: exposedUrl, ...route } = planRoute(subject, inputs.exposures, inputs.wayIn);
  const publicUrl = api.spec.override?.service?.public?.endpointURL || (exposedUrl ?? exposure.urls.public);
  const urls = { ...exposure.urls, public: publicUrl };
  const surroundings = { connection, urls };
  const configuration = hooks.configure(inputs, surroundings);
  const login = catalog && planLogin(inputs, catalog);
  const problems = [...specProblems(inputs, configuration), ...(login?.specProblems ?? [])];
  const custom = readConfigSecrets(subject, inputs.configSecrets);
  const rendered = renderFiles(inputs, configuration, { connection, login, custom: custom.files });
  const { revision, inputHash } = rendered;
  const secrets = [connection.password, configuration.secrets, login?.secrets, custom.secrets].flatMap(
    (some) => some ?? [],
  );
  const { schema, rollout, ...planned } = planWorkloads(inputs, configuration, rendered, {
    connection,
    secrets,
  });
  const { release, workload } = planned;
  const prepared = { ...surroundings, ...planned, configuration, isSpecValid: problems.length === 0 };
  const { keys, beforeRollout = [], others = [], ...extension } = hooks.extend?.(inputs, prepared) ?? {};

  const needsKeys = keys ? [keys.id] : [];
  const inputProblems = [
    ...(configuration.inputProblems ?? []),
    ...(login?.inputProblems ?? []),
    ...custom.problems,
    input,
  ];
  const prerequisites: Step[] = [
    { ...STEPS.spec, outcome: summarize(problems) },
    ...planRbac(subject, inputs.rbac),
    { ...STEPS.input, outcome: summarize(inputProblems) },
    { ...STEPS.database, ...database },
    // The backup that brings lost keys brings the account too, so a new account waits for them.
    ...(account ? [{ ...STEPS.account, ...account, needs: inputs.database.account ? [] : needsKeys }] : []),
    ...(configuration.dependencies ?? []),
    { ...STEPS.tls, outcome: checkTls(subject, inputs.tls) },
    ...(catalog ? [{ ...STEPS.keystone, outcome: checkKeystone(catalog) }] : []),
  ];
  // The files have blanks for whatever is not ready, and are then kept out of the plan.
  const isComplete = prerequisites.every(({ outcome }) => outcome.kind === 'ready');
  const config = isComplete ? planRevision(subject, inputs.revisions, revision) : { outcome: done };
  const dialled = [
    connection.port ?? MYSQL_PORT,
    ...portsOf(catalog?.keystone?.status?.apiEndpoints?.internal),
    ...(configuration.dials ?? []),
  ];
  const policy = planNetworkPolicy(inputs, dialled, rollout.revision !== undefined);

  const steps: Step[] = [
    ...(keys ? [keys] : []),
    ...inOrder([
      ...prerequisites,
      { ...STEPS.policy, ...policy },
      { ...STEPS.config, ...config, needs: needsKeys },
    ]),
    // The Services and the schema do not wait for each other.
    ...inOrder(
      [exposure, ...(api.spec.expose || route.writes?.length ? [{ ...STEPS.route, ...route }] : [])],
      [STEPS.config.id],
    ),
    ...inOrder(
      [{ ...STEPS.attachments, outcome: checkAttachments(inputs.attachments) }, ...schema.sequence],
      [STEPS.config.id],
    ),
    // After the schema, so that new pods never meet an old one.
    ...inOrder([...beforeRollout, ...rollout.sequence], [exposure.id, STEPS.schemaRecord.id]),
    ...rollout.afterwards,
    ...release.afterwards,
    ...others,
    ...(catalog ? planRegistration(inputs, catalog, urls) : []),
  ];
  const plan = {
    steps,
    wakeAt: extension.wakeAt,
    irreversible: release.irreversible,
    facts: {
      inputHash,
      jobs: [schema.job, ...(extension.jobs ?? [])],
      release: release.status,
      urls,
      databaseHostname: connection.host,
      attachments: rollout.attachments,
    },
  };
  return checked(inputs, plan, [
    ...(catalog ? [serviceUserCheck(inputs, catalog, urls, workload)] : []),
    ...(extension.checks ?? []),
  ]);
}
