import { PlacementApi } from '@plinth/api-placement';
import { reportFailure, reportSteps, serviceState, serviceStatus, TEXTS } from '@plinth/openstack';
import { type Controller, defineController } from '@plinth/runtime';
import { gather } from './gather';
import { plan, planTeardown } from './plan';
import { PLACEMENT } from './profile';
import { REGISTRATION_TEXTS } from './register';

const WORDING = new Map(Object.entries({ ...TEXTS, ...REGISTRATION_TEXTS }));
const [FINALIZER, ...EARLIER_FINALIZERS] = PLACEMENT.finalizers;

export const apiController = (defaultImage: string): Controller =>
  defineController({
    kind: PlacementApi,
    gather: (api, sources) => gather(api, sources, defaultImage),
    plan,
    state: serviceState,
    finalizer: { name: FINALIZER, aliases: EARLIER_FINALIZERS, plan: planTeardown },
    report: (inputs, results, now, { facts }) => ({
      ...inputs.api.status,
      ...reportSteps(inputs.api, results, WORDING, now),
      ...(facts && serviceStatus(inputs, results, facts)),
    }),
    reportFailure,
  });
