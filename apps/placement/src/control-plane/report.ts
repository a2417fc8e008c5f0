import type { CoreControlPlane } from '@plinth/api-placement';
import {
  findCondition,
  mergeConditions,
  type Outcome,
  READINESS_TYPES,
  severityCauses,
  type SeverityCondition,
  severityConditions,
  stamp,
} from '@plinth/conditions';
import {
  authoritiesStatus,
  isEnabled,
  onceReady,
  type Ran,
  reportFailure as reportUnplanned,
  sectionConditions,
  type SectionPlan,
  sectionSteps,
  sectionTexts,
  stepConditions,
  UNPLANNED,
} from '@plinth/openstack';
import type { StepResult } from '@plinth/runtime';
import { PLACEMENT } from '../api/profile';
import type { Settings } from '../settings';
import { runsImage } from '../version/images';
import type { Inputs } from './gather';
import { imageToRun, targetImage } from './image';
import { sectionOf, unmanagedSections } from './section';

type Status = NonNullable<CoreControlPlane['status']>;

const UNMANAGED = 'UnmanagedSections';

const { api: API, exposure: EXPOSE } = sectionConditions(PLACEMENT);
const SECTION_STEPS = sectionSteps(PLACEMENT);
const WORDING = sectionTexts(PLACEMENT);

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
  const { conditions: steps, outcomes } = stepConditions(results, WORDING);
  const standalone = mode === 'standalone';
  const whole = standalone
    ? severityConditions(previous, [...steps, ...unmanaged(plane)], { now, outcomes })
    : steps;
  // A disabled section has a condition only while it needs a person. `Ready` tells of whatever else is left to do.
  const showsApi = isEnabled(sectionOf(plane)) || outcomes.get(API)?.kind === 'stalled';
  const ours = whole
    .filter(({ type }) => showsApi || type !== API)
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
    ...(standalone && {
      observedGeneration: plane.metadata.generation,
      causes: severityCauses(whole, outcomes),
    }),
  };
}

export function report(
  inputs: Inputs,
  results: readonly StepResult[],
  now: Date,
  { bundleName }: SectionPlan,
): Status | undefined {
  const { plane, settings, version, serving } = inputs;
  const status = withConditions(plane, results, settings.mode, now);
  if (serving?.metadata.name !== plane.metadata.name) return status;

  const after = onceReady(results);
  const running = status.containerImages?.placementAPIImage;
  const placementAPIImage = isEnabled(inputs)
    ? after(SECTION_STEPS.api, imageToRun(inputs), running)
    : after(SECTION_STEPS.removal, undefined, running);
  const shared =
    placementAPIImage === running
      ? status
      : { ...status, containerImages: { ...status.containerImages, placementAPIImage } };
  if (settings.mode === 'shared') return plane.status || shared.conditions ? shared : undefined;
  const matches = runsImage({ ...plane, status: shared }, targetImage(inputs));
  return {
    ...shared,
    deployedVersion: matches ? version?.spec.targetVersion : shared.deployedVersion,
    tls: after(SECTION_STEPS.bundle, authoritiesStatus(inputs, bundleName), shared.tls),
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
  const { conditions: ours } = stepConditions(
    [{ step: { id: API, outcome: failure }, outcome: failure }],
    WORDING,
  );
  return {
    ...plane.status,
    conditions: mergeConditions(
      previous,
      ours.map((condition) => stamp(previous, condition, now)),
    ),
  };
}
