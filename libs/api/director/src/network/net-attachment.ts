import { defineResource, object, type ObjectOf, optionals, text } from '@plinth/api-schema';
import { currentState, currentStateColumn, GROUP, reported } from '../common';
import { attach } from './attach';

export const NetAttachment = defineResource({
  group: GROUP,
  kind: 'OpenStackNetAttachment',
  plural: 'openstacknetattachments',
  shortNames: ['osnetattachment', 'osnetsattachment', 'osnetatt', 'osnetsatt'],
  versions: ['v1beta1'],
  description:
    'A bridge or a set of SR-IOV functions on the nodes. An OpenStackNetConfig keeps one per attach configuration.',
  spec: object('', { attachConfiguration: attach }),
  status: optionals('', {
    attachType: text('`bridge` or `sriov`.'),
    bridgeName: text(
      'The name of the bridge. Empty for SR-IOV, and while the bridge belongs to someone else.',
    ),
    currentState,
    ...reported,
  }),
  columns: [currentStateColumn],
});

export type NetAttachment = ObjectOf<typeof NetAttachment>;
