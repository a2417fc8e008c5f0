import { type KubeObject, type Labels, labelOf } from '@plinth/api-kubernetes';
import { GROUP } from './common';

export const LABELS = {
  /** On a Net: its subnet. */
  subnet: 'ooo-subnetname',
  network: 'ooo-netname',
  networkLower: 'ooo-netname-lower',
  controlPlaneNetwork: 'ooo-ctlplane-network',
  /** On a NetAttachment: its key in `attachConfigurations`. */
  attachKey: 'ooo-attach-reference',
  attachType: 'ooo-attach-type',
  bridge: 'ooo-bridge',
  netConfig: 'osnetconfig-ref',
  /** The older generation's spelling of `netConfig`. */
  netConfigToWake: 'osnetconfig-reconcile-dep',
  controller: `${GROUP}/controller`,
  /** On a VM's pod and on a claimed BareMetalHost: the host that it plays. */
  hostname: `${GROUP}/osphostname`,
} as const;

/** The subnets that a consumer asks for, each with the label `ooo-subnetname/<subnet>: "true"`. */
export function requestedSubnets(consumer: KubeObject): string[] {
  const prefix = `${LABELS.subnet}/`;
  return Object.entries(consumer.metadata.labels ?? {})
    .filter(([key, value]) => key.startsWith(prefix) && value === 'true')
    .map(([key]) => key.slice(prefix.length));
}

/** Finds an owner's children. It leaves out the UID, which a restore changes. */
export const ownerSelector = ({ metadata }: KubeObject, controller: string): Labels => ({
  [`${GROUP}/name`]: metadata.name,
  [`${GROUP}/namespace`]: metadata.namespace ?? '',
  [LABELS.controller]: controller,
});

export const ownerLabels = (owner: KubeObject, controller: string): Labels => ({
  ...ownerSelector(owner, controller),
  [`${GROUP}/uid`]: owner.metadata.uid ?? '',
});

/** The owner that a child's labels name. */
export function labelledOwner(child: KubeObject): { namespace: string; name: string } | undefined {
  const namespace = labelOf(child, `${GROUP}/namespace`);
  const name = labelOf(child, `${GROUP}/name`);
  return namespace && name ? { namespace, name } : undefined;
}
