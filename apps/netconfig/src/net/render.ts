import type { Manifest } from '@plinth/api-kubernetes';
import type { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { CONTROLLERS, FINALIZERS } from '../common/names';
import { labelledChild } from '../common/ownership';
import type { Definition, Inputs } from './gather';

export function renderDefinition(
  net: Inputs['net'],
  { name, isStatic }: Definition,
  bridge: string,
): Manifest<NetworkAttachmentDefinition> {
  const { mtu, vlan, routes } = net.spec;
  const addroutes = routes.map(({ destination, nexthop }) => ({ dst: destination, gw: nexthop }));
  const plugins = [
    { type: 'bridge', bridge, mtu, vlan: vlan || undefined, ipam: isStatic ? { type: 'static' } : {} },
    { type: 'tuning' },
    // Plain Kubernetes nodes lack this plugin, so only networks that need it name it.
    ...(addroutes.length > 0 ? [{ type: 'route-override', addroutes }] : []),
  ];
  return {
    metadata: {
      ...labelledChild(net, { name, controller: CONTROLLERS.net, finalizer: FINALIZERS.net }),
      annotations: { 'k8s.v1.cni.cncf.io/resourceName': `bridge.network.kubevirt.io/${bridge}` },
    },
    spec: { config: JSON.stringify({ cniVersion: '0.3.1', name, plugins }) },
  };
}
