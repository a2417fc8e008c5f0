// The settings of a pod that a service's spec takes, under Kubernetes' own names.
import {
  choice,
  integer,
  list,
  object,
  optional,
  optionals,
  text,
  textList,
  textMap,
} from '@plinth/api-schema';

const requirements = (description: string) =>
  list(
    description,
    object('', {
      key: text('The key.'),
      operator: choice('How to compare.', ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt']),
      values: optional(textList('The values.')),
    }),
  );

export const labelSelector = (description: string) =>
  optionals(description, {
    matchLabels: textMap('Labels that must be there.'),
    matchExpressions: requirements('Conditions on the labels.'),
  });

const weight = integer('From 1 to 100.', { format: 'int32', minimum: 1, maximum: 100 });

const nodeTerm = (description: string) =>
  optionals(description, {
    matchExpressions: requirements("Conditions on the node's labels."),
    matchFields: requirements("Conditions on the node's fields."),
  });

const podTerm = (description: string) =>
  object(description, {
    topologyKey: text('The label of the nodes that count as one place.'),
    labelSelector: optional(labelSelector('The other pods.')),
    namespaces: optional(textList('Their namespaces.')),
    namespaceSelector: optional(labelSelector('Their namespaces, by label.')),
    matchLabelKeys: optional(textList('Labels that they share with this pod.')),
    mismatchLabelKeys: optional(textList('Labels in which they differ from it.')),
  });

const podRules = (description: string) =>
  optionals(description, {
    requiredDuringSchedulingIgnoredDuringExecution: list('What must hold.', podTerm('')),
    preferredDuringSchedulingIgnoredDuringExecution: list(
      'What should hold.',
      object('', { weight, podAffinityTerm: podTerm('The rule.') }),
    ),
  });

export const podFields = {
  tolerations: list(
    'The taints that the pods and Jobs tolerate.',
    optionals('', {
      key: text("The taint's key."),
      operator: text('`Equal` or `Exists`.'),
      value: text("The taint's value."),
      effect: text("The taint's effect."),
      tolerationSeconds: integer('How long the pod stays.', { format: 'int64' }),
    }),
  ),
  affinity: optionals("Where the pods and Jobs run, in place of the Topology's affinity.", {
    nodeAffinity: optionals('By node.', {
      requiredDuringSchedulingIgnoredDuringExecution: object('What must hold.', {
        nodeSelectorTerms: list('One of these.', nodeTerm('')),
      }),
      preferredDuringSchedulingIgnoredDuringExecution: list(
        'What should hold.',
        object('', { weight, preference: nodeTerm('The rule.') }),
      ),
    }),
    podAffinity: podRules('Beside other pods.'),
    podAntiAffinity: podRules('Away from other pods. Jobs take only what is preferred.'),
  }),
  topologySpreadConstraints: list(
    "How the pods and Jobs spread, in place of the Topology's constraints.",
    object('', {
      maxSkew: integer('How uneven they may be.', { format: 'int32', minimum: 1 }),
      topologyKey: text('The label of the nodes that count as one place.'),
      whenUnsatisfiable: choice('What happens beyond that.', ['DoNotSchedule', 'ScheduleAnyway']),
      labelSelector: optional(labelSelector('The pods to count. Absent means the API pods.')),
      matchLabelKeys: optional(textList('Labels that they share with this pod.')),
      minDomains: optional(integer('How many places there must be.', { format: 'int32', minimum: 1 })),
      nodeAffinityPolicy: optional(text('`Honor` or `Ignore`.')),
      nodeTaintsPolicy: optional(text('`Honor` or `Ignore`.')),
    }),
  ),
  priorityClassName: text('The PriorityClass of the pods and Jobs.'),
  imagePullSecrets: list('The logins for pulling the image.', object('', { name: text('The Secret.') })),
  podAnnotations: textMap('Annotations of the pods, those of Jobs too.'),
};
