import { PlacementApi } from '@plinth/api-placement';
import {
  checkServing,
  planSection,
  type SectionManifest,
  type SectionPlan,
  sectionSteps,
} from '@plinth/openstack';
import { ensure, type Work } from '@plinth/runtime';
import type { Inputs } from './gather';
import { imageToRun, planVersion } from './image';

/** Says on the PlacementAPI what was asked for and not done. It also makes asking a change, which raises the Event. */
const IGNORED = { 'plinth.internal/ignored': 'spec.placement.applicationCredential' };

const CREDENTIAL_NOTICE = {
  type: 'Warning',
  reason: 'Unsupported',
  message:
    'spec.placement.applicationCredential is ignored; name your own credential in spec.placement.template.auth',
} as const;

function ensureApi(inputs: Inputs, { metadata, spec }: SectionManifest): Work {
  const { plane, api } = inputs;
  const asksForCredential = plane.spec.placement?.applicationCredential?.enabled === true;
  const manifest = {
    metadata: asksForCredential
      ? { ...metadata, annotations: { ...metadata.annotations, ...IGNORED } }
      : metadata,
    spec: { ...spec, containerImage: imageToRun(inputs) },
  };
  return {
    ...ensure(plane, PlacementApi, manifest, api),
    notice: asksForCredential ? CREDENTIAL_NOTICE : undefined,
  };
}

export function plan(inputs: Inputs): SectionPlan {
  const duplicate = checkServing(inputs.plane, inputs.serving);
  if (duplicate) return { steps: [{ ...sectionSteps(inputs.profile).api, outcome: duplicate }] };
  return planSection(inputs, {
    version: planVersion(inputs),
    ensureApi: (manifest) => ensureApi(inputs, manifest),
  });
}
