import { ADDED_VM_FIELDS, ControlPlane } from '@plinth/api-director';
import { isTerminating } from '@plinth/api-kubernetes';
import { type Controller, defineController } from '@plinth/runtime';
import { ADDED_CLIENT_FIELDS } from '../common/names';
import { outcomeOf, withOutcome } from '../common/status';
import { hostMap } from '../hosts/entries';
import { markerOf } from '../hosts/rivals';
import { gather } from './gather';
import { plan } from './plan';
import type { Defaults } from './release';
import { stateOf } from './state';

export const controlPlaneController = (defaults: Defaults): Controller =>
  defineController({
    kind: ControlPlane,
    gather: (plane, sources) => gather(plane, sources, defaults),
    pause: ({ pause }) => pause,
    state: stateOf,
    marker: markerOf,
    additions: {
      spec: [...ADDED_VM_FIELDS.map((field) => `virtualMachineRoles.*.${field}`), ...ADDED_CLIENT_FIELDS],
    },
    plan,
    report({ plane, version, pod }, results, now, planned) {
      const status = withOutcome(plane, outcomeOf(results, planned), now, {
        desiredCount: Object.keys(plane.spec.virtualMachineRoles).length,
        readyCount: planned.readyCount,
        clientReady: pod?.status?.phase === 'Running' && !isTerminating(pod),
      });
      const provisioningState = status.provisioningStatus.state;
      return {
        ...status,
        ospVersion: version.value ?? plane.status?.ospVersion ?? '',
        vipStatus:
          planned.hosts &&
          hostMap(Object.values(planned.hosts).map((host) => ({ ...host, provisioningState }))),
      };
    },
    reportFailure: withOutcome,
  });
