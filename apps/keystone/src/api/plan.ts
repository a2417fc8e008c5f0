import { CronJob } from '@plinth/api-kubernetes';
import { done } from '@plinth/conditions';
import { type Extension, partOf, planJob, type Prepared, saltOf, STEPS } from '@plinth/openstack';
import { ensure } from '@plinth/runtime';
import { planCredentialKeys } from '../keys/credential-plan';
import { requestOn } from '../keys/credentials';
import { type KeyWork, planKeys } from '../keys/plan';
import { keyCountNote, keyCountProblems, withServedTokens } from '../keys/schedule';
import { planDomains } from '../ldap/plan';
import { administratorCheck, checkAdministrator } from './administrator';
import { planClouds } from './clouds';
import { type KeystoneConfiguration, passwordFieldsOnKeys } from './configure';
import type { Inputs } from './inputs';
import { bootstrapPod, renderCronJob } from './pods';
import { NAMES } from './profile';
import { signOfSchema } from './restore';

export const BOOTSTRAP = { id: 'BootstrapReady' };

type KeystonePrepared = Prepared<KeystoneConfiguration>;

/** Keys that exist go on rotating unless the fields that say how are at fault. New ones need a valid spec. */
function planTokenKeys(inputs: Inputs, isSpecValid: boolean): KeyWork {
  const { keys, apiPods, now } = inputs;
  const api = withServedTokens(inputs.api, inputs.revisions);
  const mayWrite = keys.secret
    ? passwordFieldsOnKeys(api).length === 0 && keyCountProblems(api).length === 0
    : isSpecValid;
  return mayWrite
    ? planKeys({ api, keys, apiPods, signOfSchema: signOfSchema(inputs), now })
    : { outcome: done };
}

/** Bootstrap also resets the administrator's password, and adds a new release's default roles. */
function planBootstrap(inputs: Inputs, { jobs, release, urls, connection, configuration }: KeystonePrepared) {
  const run = {
    name: NAMES.bootstrap,
    key: 'bootstrap',
    pod: bootstrapPod(inputs, jobs, release.image, urls),
    inputs: [connection, configuration.password, jobs.renewed],
    salt: saltOf(inputs.secret),
    release: release.release,
    config: jobs.config,
  };
  const { hash, ...work } = planJob(inputs.subject, run, {
    ...jobs,
    job: inputs.bootstrap,
    pods: inputs.pods,
  });
  return { work, job: { key: run.key, hash, step: BOOTSTRAP } };
}

/** Keystone's own steps: its keys, the bootstrap, the client's files and the purge of trusts. */
export function extend(inputs: Inputs, prepared: KeystonePrepared): Extension {
  const { api } = inputs;
  const { jobs, release, urls, configuration } = prepared;
  const keys = planTokenKeys(inputs, prepared.isSpecValid);
  const bootstrap = planBootstrap(inputs, prepared);
  const isBootstrapped = bootstrap.work.outcome.kind === 'ready';
  const domains = planDomains(inputs, prepared, configuration.domains);
  const password = isBootstrapped ? configuration.password : '';
  const credentials = planCredentialKeys(inputs, jobs, release.image);
  const isRotating =
    requestOn(api) !== '' || credentials.outcome.kind !== 'ready' || credentials.writes?.length;
  // Credentials are not encrypted again during a rollout or an upgrade.
  const needsOfRotation = [STEPS.deployment.id, ...(release.status?.step ? [STEPS.release.id] : [])];
  return {
    keys: { ...partOf(STEPS.config.id, 'keys'), ...keys },
    beforeRollout: [
      { ...partOf(BOOTSTRAP.id, 'administrator'), outcome: checkAdministrator(inputs) },
      { ...BOOTSTRAP, ...bootstrap.work },
      ...domains.steps,
    ],
    others: [
      { ...partOf(STEPS.config.id, 'key count'), needs: [STEPS.config.id], outcome: keyCountNote(api) },
      {
        id: 'CronJobReady',
        // It keeps its configuration until the API pods have proved the new one.
        needs: [inputs.cronJob ? STEPS.deployment.id : BOOTSTRAP.id],
        ...ensure(api, CronJob, renderCronJob(inputs, jobs, release.image), inputs.cronJob),
      },
      {
        ...partOf(BOOTSTRAP.id, 'clouds'),
        needs: [BOOTSTRAP.id],
        // The client's files get a password only once Keystone has it.
        ...(isBootstrapped ? planClouds(inputs, urls.public, configuration.password) : { outcome: done }),
      },
      ...(isRotating ? [{ id: 'CredentialKeysReady', needs: needsOfRotation, ...credentials }] : []),
    ],
    jobs: [bootstrap.job, ...domains.jobs],
    checks: [
      administratorCheck(
        inputs,
        { url: urls.internal, password, version: bootstrap.job.hash },
        prepared.workload,
      ),
      ...domains.checks,
    ],
    wakeAt: [keys.wakeAt, credentials.wakeAt].flatMap((time) => time ?? []).sort((a, b) => +a - +b)[0],
  };
}
