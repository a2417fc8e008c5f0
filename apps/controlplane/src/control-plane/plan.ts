import { ControlPlane } from '@plinth/api-director';
import { done, type Outcome } from '@plinth/conditions';
import { type Step, update } from '@plinth/runtime';
import { type HostPlan, missing, reporting } from '../common/status';
import { requestLabels } from '../hosts/addresses';
import { clientOf, retiredSets, roleSets } from './children';
import type { Inputs } from './gather';
import { refusalOf } from './refusal';
import { disownSecrets, planPasswords, planSshSecret, SECRETS_EXIST } from './secrets';
import { countReady, sumUp } from './summary';
import { vipsOf } from './vips';

export interface ControlPlanePlan extends HostPlan {
  readonly readyCount: number;
}

export function plan(inputs: Inputs): ControlPlanePlan {
  const { plane, version, rivals, secrets, fresh, vmSets, pod } = inputs;
  const stored = plane.status?.vipStatus;
  const refusal = refusalOf(plane, version, rivals);
  if (refusal || version.problem)
    return { steps: [disownSecrets(secrets)], hosts: stored, readyCount: 0, progress: refusal ?? done };

  const vips = vipsOf(plane, version.value, inputs);
  const secretSteps = [planSshSecret(plane, secrets, fresh), planPasswords(plane, secrets, fresh)];
  const labels = vips.value ? requestLabels(plane, vips.value.networks) : plane.metadata.labels;
  const annotations = { ...plane.metadata.annotations, [SECRETS_EXIST]: 'true' };
  const preparations: Step[] = [
    ...secretSteps,
    {
      id: 'request',
      needs: secretSteps.map(({ id }) => id),
      writes: [
        update(ControlPlane, { ...plane, metadata: { ...plane.metadata, labels, annotations } }, plane),
      ],
      outcome: done,
    },
    ...reporting([...missingReferences(inputs), ...(vips.problem ? [vips.problem] : vips.value.waits)]),
  ];

  const roles = roleSets(plane, vmSets);
  const sets = [...roles, ...retiredSets(plane, vmSets)];
  const client = clientOf(plane, inputs.client);
  const needs = preparations.map(({ id }) => id);
  const steps = [...preparations, ...[...sets, client].map(({ step }) => ({ ...step, needs }))];
  return {
    steps,
    // A set that is deleted takes its VMs along, so it must be empty now and not only in the cache.
    irreversible: sets.some(({ step }) => step.writes?.some(({ type }) => type === 'delete')),
    hosts: vips.value?.hosts ?? stored,
    readyCount: countReady(roles),
    progress: sumUp(sets, client, pod !== undefined),
  };
}

function missingReferences({ plane: { spec }, ...found }: Inputs): Outcome[] {
  return (['passwordSecret', 'idmSecret', 'caConfigMap'] as const).flatMap((field) => {
    const name = spec[field];
    const kind = field === 'caConfigMap' ? 'ConfigMap' : 'Secret';
    return name && !found[field] ? missing(`${kind}Missing`, kind, name, field) : [];
  });
}
