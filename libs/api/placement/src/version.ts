import { openOptionals, reported } from '@plinth/api-openstack';
import { column, defineResource, map, type ObjectOf, openObject, optional, text } from '@plinth/api-schema';
import { containerImages, CORE_GROUP } from './control-plane';

export const OpenStackVersion = defineResource({
  group: CORE_GROUP,
  kind: 'OpenStackVersion',
  plural: 'openstackversions',
  shortNames: ['osv', 'osvs'],
  versions: ['v1beta1'],
  description: 'The images of the control plane that has the same name.',
  spec: openObject('', {
    targetVersion: text('The version to run.'),
    customContainerImages: optional(containerImages("Images to use in place of that version's.")),
  }),
  status: openOptionals('', {
    availableVersion: text('The newest version that can be the target.'),
    deployedVersion: text('The last version that has run.'),
    containerImages: containerImages('The images of the target version.'),
    containerImageVersionDefaults: map(
      'The images of each version that has been available.',
      containerImages(''),
    ),
    ...reported,
  }),
  columns: [
    column('Target Version', '.spec.targetVersion'),
    column('Available Version', '.status.availableVersion'),
    column('Deployed Version', '.status.deployedVersion'),
  ],
});

export type OpenStackVersion = ObjectOf<typeof OpenStackVersion>;
