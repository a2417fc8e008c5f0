import { PlacementApi } from '@plinth/api-placement';
import { finalizersOfKind, type Profile } from '@plinth/openstack';

export const PLACEMENT: Profile = {
  name: 'placement',
  port: 8778,
  uid: 42482,
  probePath: '/',
  finalizers: finalizersOfKind(PlacementApi),
};

/** The service user, with the spec's defaults. */
export const userOf = ({ spec }: PlacementApi) => ({
  name: spec.serviceUser || 'placement',
  passwordKey: spec.passwordSelectors?.service || 'PlacementPassword',
});
