import { nameOf } from '@plinth/api-kubernetes';
import { CoreControlPlane, OpenStackVersion } from '@plinth/api-placement';
import { stalled, waiting } from '@plinth/conditions';
import { outcomeIn, reportFailure, reportSteps, type Texts } from '@plinth/openstack';
import {
  annotate,
  type Controller,
  defineController,
  inOrder,
  type Plan,
  type StepResult,
} from '@plinth/runtime';
import { INHERITED_FINALIZERS } from '../control-plane/section';
import type { Settings } from '../settings';
import { gatherHistory } from './history';
import { DEFAULT_IMAGES, formatDefaults, type Resolution, resolveImage, runsImage } from './images';

interface Inputs {
  readonly version: OpenStackVersion;
  readonly planes: readonly CoreControlPlane[];
  readonly resolution: Resolution;
}

const TEXTS: Texts = {
  init: 'not started',
  waiting: 'in progress',
  ready: 'completed',
  error: 'error occured',
};
const INITIALIZED = 'Initialized';
const UPDATE = 'MinorUpdateControlplane';
const WORDING = new Map([
  [INITIALIZED, TEXTS],
  [UPDATE, TEXTS],
]);

const planeOf = ({ version, planes }: Omit<Inputs, 'resolution'>) =>
  planes.find(({ metadata }) => metadata.name === version.metadata.name);

function isDeployed(inputs: Inputs): boolean {
  const plane = planeOf(inputs);
  return plane !== undefined && runsImage(plane, inputs.resolution.image);
}

function plan(inputs: Inputs): Plan {
  const {
    version,
    planes: [other],
    resolution,
  } = inputs;
  const misnamed =
    other &&
    !planeOf(inputs) &&
    stalled('Misnamed', `${nameOf(other)} reads only the OpenStackVersion of its own name`, {
      remedy: 'edit that one, and delete this',
      field: 'metadata.name',
    });
  const deployed = version.status?.deployedVersion;
  const isUpdating = deployed !== undefined && deployed !== version.spec.targetVersion && !isDeployed(inputs);
  const update = waiting('Updating', `the control plane does not run ${resolution.image ?? ''} yet`, {
    awaited: { kind: CoreControlPlane.kind, name: version.metadata.name },
  });
  return {
    steps: inOrder([
      {
        id: INITIALIZED,
        writes: [
          annotate(OpenStackVersion, version, { [DEFAULT_IMAGES]: formatDefaults(resolution.defaults) }),
        ],
        outcome: misnamed || resolution.outcome,
      },
      ...(isUpdating && resolution.image ? [{ id: UPDATE, outcome: update }] : []),
    ]),
  };
}

function report(inputs: Inputs, results: readonly StepResult[], now: Date): OpenStackVersion['status'] {
  const { version, resolution } = inputs;
  const status = {
    ...version.status,
    ...reportSteps(version, results, WORDING, now),
    availableVersion: resolution.availableVersion,
    containerImageVersionDefaults: resolution.defaults,
  };
  if (outcomeIn(results, { id: INITIALIZED })?.kind !== 'ready') return status;
  return {
    ...status,
    containerImages: { ...status.containerImages, placementAPIImage: resolution.image },
    deployedVersion: isDeployed(inputs) ? version.spec.targetVersion : status.deployedVersion,
  };
}

/** Fills the status of an OpenStackVersion, where no other operator does. */
export const versionController = (settings: Settings): Controller =>
  defineController({
    kind: OpenStackVersion,
    async gather(version, { read }): Promise<Inputs> {
      const planes = await read.list(CoreControlPlane, { namespace: version.metadata.namespace });
      const history = await gatherHistory(version, planeOf({ version, planes }), read);
      return { version, planes, resolution: resolveImage(version, settings, history) };
    },
    plan,
    finalizer: { ...INHERITED_FINALIZERS, plan: () => ({ steps: [] }) },
    report,
    reportFailure,
  });
