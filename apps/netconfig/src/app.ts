import {
  BackupRequest,
  BaremetalSet,
  Client,
  ControlPlane,
  GROUP,
  IpSet,
  MacAddress,
  Net,
  NetAttachment,
  NetConfig,
  VmSet,
} from '@plinth/api-director';
import { ConfigMap, Namespace } from '@plinth/api-kubernetes';
import {
  NetworkAttachmentDefinition,
  NodePolicy,
  SriovNetwork,
  SriovNodePolicy,
  SriovOperatorConfig,
} from '@plinth/api-node-network';
import { ALL_NAMESPACES, type App, markerLabels } from '@plinth/runtime';
import { attachmentController } from './attachment/controller';
import { ipSetController } from './ip-set/controller';
import { macAddressController } from './mac-address/controller';
import { poolGauges } from './metrics';
import { netConfigController } from './net-config/controller';
import { netController } from './net/controller';

export const netconfig: App = {
  name: 'netconfig',
  summary:
    "turns OpenStackNetConfigs and IPSets into bridges, networks, and every host's IP and MAC addresses",
  assemble: () => ({
    controllers: [
      netConfigController,
      netController,
      attachmentController,
      macAddressController,
      ipSetController,
    ],
    gauges: poolGauges,
    uses: [
      ...[NetConfig, Client, ControlPlane, VmSet, BaremetalSet, BackupRequest].map((kind) => ({
        kind,
      })),
      { kind: Net, writes: ['create', 'update', 'delete'] },
      { kind: MacAddress, writes: ['create', 'update', 'delete'] },
      { kind: IpSet, writes: ['create', 'update', 'delete'] },
      { kind: NetAttachment, writes: ['apply', 'delete'] },
      { kind: NetworkAttachmentDefinition, writes: ['apply', 'finalizers', 'delete'], onDemand: true },
      { kind: NodePolicy, writes: ['apply', 'update', 'finalizers', 'delete'] },
      { kind: SriovOperatorConfig, namespaces: [ALL_NAMESPACES], mayLag: true },
      { kind: SriovNetwork, writes: ['apply', 'delete'], namespaces: [ALL_NAMESPACES] },
      { kind: SriovNodePolicy, writes: ['apply', 'delete'], namespaces: [ALL_NAMESPACES] },
      { kind: ConfigMap, writes: ['create', 'update', 'delete'], labels: markerLabels(GROUP) },
      { kind: Namespace, onDemand: true },
    ],
  }),
};
