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
  return [
    { kind: CoreControlPlane },
    { kind: OpenStackVersion, writes: mode === 'standalone' ? ['create', 'update', 'annotations'] : [] },
    { kind: Issuer, writes: mode === 'standalone' ? ['apply'] : [], onDemand: true },
    { kind: Route, writes: ['apply', 'delete'], onDemand: true },
  ];
}

export const placement: App = {
  name: 'placement',
  summary: "runs Placement from a control plane's section, and registers it in Keystone",
  predecessors: ['manager'],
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
        ...usesOf(PLACEMENT, [
          {
            kind: PlacementApi,
            writes: mode === 'off' ? [] : ['apply', 'delete'],
            addedStatus: ['selector', 'release', 'applicationCredentialSecret'],
          },
        ]),
        ...REGISTRATION_USES,
        ...(mode === 'off' ? [] : controlPlaneUses(settings)),
      ],
    };
  },
};
