// The originals' finalizers and `controller` labels. Objects that they left carry these, so none may change.

export const FINALIZERS = {
  netConfig: 'openstacknetconfig.osp-director.openstack.org',
  net: 'openstacknet.osp-director.openstack.org',
  attachment: 'openstacknetattachment',
  macAddress: 'openstackmacaddress.osp-director.openstack.org',
} as const;

export const CONTROLLERS = {
  netConfig: 'osp-openstacknetconfig',
  net: 'osp-openstacknet',
  attachment: 'osp-openstacknetattach',
} as const;

export const staticDefinitionName = (netName: string): string => `${netName}-static`;

export const NAME_RULE =
  'at most 63 lower-case letters, digits, "-" and ".", with a letter or digit at each end';
