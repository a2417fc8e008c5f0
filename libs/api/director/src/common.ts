import { causes, column, integer, list, object, optional, type Rule, text } from '@plinth/api-schema';

export const GROUP = 'osp-director.openstack.org';

const time = (description: string) => optional(text(description, { format: 'date-time' }));

/** The status fields of every kind in the group. */
export const reported = {
  causes,
  observedGeneration: integer('The generation of the spec that this status describes.', { format: 'int64' }),
  conditions: list(
    'One entry per state, of which exactly one is true; then `Ready`, and `Reconciling` or `Stalled` while true.',
    object('', {
      type: text('The state, or `Ready`, `Reconciling` or `Stalled`.'),
      status: text('`True` or `False`.'),
      reason: optional(text('The cause, in short.')),
      message: optional(text('The cause, and what to do next.')),
      observedGeneration: optional(
        integer('The generation that the condition describes.', { format: 'int64' }),
      ),
      lastHearbeatTime: time('When the reason or message last changed.'),
      lastTransitionTime: time('When the status last changed.'),
    }),
  ),
};

/** Hostnames start with the role. So a set may still take the name that its hosts have, which corrects an earlier change. */
export const roleStays = (hosts: string): Rule => ({
  rule: `!has(oldSelf.status) || !has(oldSelf.status.${hosts}) || size(oldSelf.status.${hosts}) == 0 || self.spec.roleName.lowerAscii() == oldSelf.spec.roleName.lowerAscii() || [self.spec.roleName.lowerAscii()].all(role, oldSelf.status.${hosts}.exists(host, host.startsWith(role + '-') || host == role))`,
  message: 'roleName cannot be changed while the set has hosts; remove them first, or add another set',
  fieldPath: '.spec.roleName',
});

export const currentState = text('The type of the true state condition.');

export const currentStateColumn = column('Status', '.status.currentState');

export const provisioning = {
  state: text('The type of the true state condition.'),
  reason: text("That condition's message."),
};

export const provisioningColumns = [
  column('Status', '.status.provisioningStatus.state'),
  column('Reason', '.status.provisioningStatus.reason'),
];

export const countColumn = (name: string, field: string) =>
  column(name, `.status.provisioningStatus.${field}`, 'integer');
