import type { CoreControlPlane } from '@plinth/api-placement';
import {
  findCondition,
  mergeConditions,
  type Outcome,
  READINESS_TYPES,
  type SeverityCondition,
  severityConditions,
  stamp,
  timestamp,
} from '@plinth/conditions';
import {
  onceReady,
  type Ran,
  reportFailure as reportUnplanned,
  stalledTypes,
  stepConditions,
  textsFor,
  UNPLANNED,
} from '@plinth/openstack';
import type { StepResult } from '@plinth/runtime';
import type { Settings } from '../settings';
import { runsImage } from '../version/images';
import { authoritiesIn, rootsOf } from './authorities';
import type { Inputs } from './gather';
import { imageToRun, targetImage } from './image';
import { type PlanePlan, STEPS } from './plan';
import { API, EXPOSE, isEnabled, NAMES, unmanagedSections } from './section';

type Status = NonNullable<CoreControlPlane['status']>;

const UNMANAGED = 'UnmanagedSections';

const WORDING = new Map([
  [
    API,
    textsFor(
      'OpenStackControlPlane PlacementAPI',
      'not started',
      'in progress',
      'completed',
      'error occured',
    ),
  ],
  [
    EXPOSE,
    textsFor(
      'OpenStackControlPlane placement',
      `exposing service ${NAMES.route} not started`,
      `exposing service ${NAMES.route} in progress`,
      'service exposed',
      `exposing service via route ${NAMES.route} error occured`,
    ),
  ],
]);

function unmanaged(plane: CoreControlPlane): SeverityCondition[] {
  const sections = unmanagedSections(plane);
  const message = `Plinth does not act on these sections: ${sections.join(', ')}`;
  return sections.length > 0 ? [{ type: UNMANAGED, status: 'True', reason: 'Ignored', message }] : [];
}

/** The list is atomic, so it is written whole: our entries changed, and everyone else's as they were. */
function withConditions(
  plane: CoreControlPlane,
  results: readonly Ran[],
  mode: Settings['mode'],
  now: Date,
): Status {
  const previous = plane.status?.conditions;
  const steps = stepConditions(results, WORDING);
  const stalled = stalledTypes(results);
  const standalone = mode === 'standalone';
  const ours = (
    standalone ? severityConditions(previous, [...steps, ...unmanaged(plane)], { now, stalled }) : steps
  )
    // A disabled section has a condition only while it needs a person. `Ready` tells of whatever else is left to do.
    .filter(({ type }) => isEnabled(plane) || type !== API || stalled.includes(API))
    .map((condition) => stamp(previous, condition, now));
  const owned = [
    API,
    EXPOSE,
    UNMANAGED,
    ...(standalone ? [...READINESS_TYPES, ...Object.values(UNPLANNED)] : []),
  ];
  const kept = previous?.filter(
    ({ type }) => !owned.includes(type) || ours.some((each) => each.type === type),
  );
  const conditions = mergeConditions(kept, ours).sort(
    (a, b) => Number(b.type === 'Ready') - Number(a.type === 'Ready'),
  );
  return {
    ...plane.status,
    conditions: conditions.length > 0 ? conditions : undefined,
    ...(standalone && { observedGeneration: plane.metadata.generation }),
  };
}

function tlsStatus(inputs: Inputs, caBundleSecretName: string | undefined): Status['tls'] {
  const before = inputs.plane.status?.tls;
  const ours = authoritiesIn(inputs).flatMap((authority) =>
    rootsOf(inputs, authority)
      .slice(0, 1)
      .map(({ expires }) => ({ name: authority.issuer, expires: timestamp(expires) })),
  );
  const caList = ours.length > 0 ? ours : undefined;
  return before || caBundleSecretName ? { ...before, caBundleSecretName, caList } : undefined;
}

export function report(
  inputs: Inputs,
  results: readonly StepResult[],
  now: Date,
  { bundleName }: PlanePlan,
): Status | undefined {
  const { plane, settings, version, serving } = inputs;
  const status = withConditions(plane, results, settings.mode, now);
  if (serving?.metadata.name !== plane.metadata.name) return status;

  const after = onceReady(results);
  const running = status.containerImages?.placementAPIImage;
  const placementAPIImage = isEnabled(plane)
    ? after(STEPS.api, imageToRun(inputs), running)
    : after(STEPS.removal, undefined, running);
  const shared =
    placementAPIImage === running
      ? status
      : { ...status, containerImages: { ...status.containerImages, placementAPIImage } };
  if (settings.mode === 'shared') return plane.status || shared.conditions ? shared : undefined;
  const matches = runsImage({ ...plane, status: shared }, targetImage(inputs));
  return {
    ...shared,
    deployedVersion: matches ? version?.spec.targetVersion : shared.deployedVersion,
    tls: after(STEPS.bundle, tlsStatus(inputs, bundleName), shared.tls),
  };
}

export function reportFailure(
  plane: CoreControlPlane,
  failure: Outcome,
  mode: Settings['mode'],
  now: Date,
): Status | undefined {
  if (mode === 'standalone') return reportUnplanned(plane, failure, now);
  // Only two conditions are ours here, and an error that one of them has says more than a failed read.
  const previous = plane.status?.conditions;
  if (failure.kind === 'failed' && findCondition(previous, API)?.reason === 'Error') return plane.status;
  const ours = stepConditions([{ step: { id: API, outcome: failure }, outcome: failure }], WORDING);
  return {
    ...plane.status,
    conditions: mergeConditions(
      previous,
      ours.map((condition) => stamp(previous, condition, now)),
    ),
  };
}
