import { Issuer, Route } from '@plinth/api-openstack';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import {
  Monitor,
  MONITOR_FLAGS,
  POD_RULE,
  REGISTRATION_USES,
  servingGauges,
  usesOf,
} from '@plinth/openstack';
import type { App, Use } from '@plinth/runtime';
import { apiController } from './api/controller';
import { PLACEMENT } from './api/profile';
import { controlPlaneController } from './control-plane/controller';
import { FLAGS, type Settings, settingsFrom } from './settings';
import { versionController } from './version/controller';

function controlPlaneUses({ mode }: Settings): Use[] {
  const isStandalone = mode === 'standalone';
  return [
    { kind: CoreControlPlane },
    {
      kind: OpenStackVersion,
      writes: isStandalone ? ['create', 'update', 'annotations'] : [],
      setsOwners: isStandalone,
    },
    {
      kind: Issuer,
      writes: isStandalone ? ['apply', 'update'] : [],
      setsOwners: isStandalone,
      onDemand: true,
    },
    // OpenShift asks for this of whoever gives a Route a host or a certificate.
    {
      kind: Route,
      writes: ['apply', 'delete'],
      subresources: { 'custom-host': ['create', 'update'] },
      onDemand: true,
    },
  ];
}

export const placement: App = {
  name: 'placement',
  summary: "runs Placement from a control plane's section, and registers it in Keystone",
  flags: { ...FLAGS, ...MONITOR_FLAGS },
  assemble(flags) {
    const settings = settingsFrom(flags);
    const { mode } = settings;
    return {
      controllers: [
        apiController(settings.images, new Monitor(flags)),
        ...(mode === 'off' ? [] : [controlPlaneController(settings)]),
        ...(mode === 'standalone' ? [versionController(settings)] : []),
      ],
      gauges: servingGauges(PLACEMENT),
      grants: [POD_RULE],
      uses: [
        ...usesOf(PLACEMENT, [{ kind: PlacementApi, writes: mode === 'off' ? [] : ['apply', 'delete'] }]),
        ...REGISTRATION_USES,
        ...(mode === 'off' ? [] : controlPlaneUses(settings)),
      ],
    };
  },
};
