import { defaulted, flag, integer, list, object, optional, type Rule, text } from '@plinth/api-schema';

const address = (description: string) => text(description, { maxLength: 49 });

/** The address fields that a NetConfig's subnet and a Net share. */
export const addressing = {
  cidr: address('The subnet, such as `172.17.0.0/24`.'),
  allocationStart: address('The first address that may be issued.'),
  allocationEnd: address('The last address that may be issued.'),
  gateway: optional(address('The default gateway. It is never issued.')),
  routes: optional(
    defaulted(
      [],
      list(
        'Routes to other subnets.',
        object('', {
          destination: text('The CIDR to reach.'),
          nexthop: text('The router to reach it through.'),
        }),
      ),
    ),
  ),
};

// A CIDR that does not parse has a rule of its own, so it is reported once.
const inside = (field: string): Rule => ({
  rule: `!isCIDR(self.cidr) || ${field === 'gateway' ? "!has(self.gateway) || self.gateway == '' || " : ''}(isIP(self.${field}) && cidr(self.cidr).containsIP(self.${field}))`,
  message: `${field} must be an address inside cidr, without leading zeros`,
  fieldPath: `.${field}`,
});

export const insideCidr = ['allocationStart', 'allocationEnd', 'gateway'].map(inside);

export const vlan = optional(
  integer('The VLAN id. Absent or 0 means untagged.', { minimum: 0, maximum: 4094 }),
);

export const mtu = optional(defaulted(1500, integer('The MTU of the network.')));

export const vip = optional(
  defaulted(true, flag('Whether the control plane takes a virtual IP on this network.')),
);
