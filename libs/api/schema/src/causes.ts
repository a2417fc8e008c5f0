import { integer, list, object, optional, text } from './fields';

/** `status.causes`, which every kind with a status has. */
export const causes = list(
  'Why the object is not ready, for programs to read. It is absent while the object is ready.',
  object('', {
    reason: text('The cause in one word.'),
    cause: text('What is wrong or awaited.'),
    remedy: optional(text('What a person can do about it.')),
    field: optional(text('The path of the field that is at fault.')),
    awaited: optional(
      object('The object that has to appear or change.', {
        kind: text('Its kind.'),
        name: text('Its name.'),
        namespace: optional(text("Its namespace. Absent means this object's, or none.")),
      }),
    ),
    line: optional(integer('The line at fault, where the awaited object holds a template.')),
  }),
);
