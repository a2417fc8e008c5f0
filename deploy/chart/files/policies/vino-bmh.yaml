# Only a name that the Vino did not have before is checked.
matchConstraints:
  resourceRules:
    - apiGroups: [airship.airshipit.org]
      apiVersions: ['*']
      resources: [vinoes]
      operations: [CREATE, UPDATE]
variables:
  - name: sets
    expression: object.spec.?nodes.orValue([])
  - name: stored
    expression: 'oldObject == null ? [] : oldObject.spec.?nodes.orValue([])'
validations:
  - expression: >-
      variables.sets.all(set, !has(set.rootDeviceName) ||
      set.rootDeviceName.matches('^(/dev/(disk/by-path/)?[^/]*)?$') ||
      variables.stored.exists(old, old.?rootDeviceName.orValue('') == set.rootDeviceName))
    message: 'spec.nodes: metal3 takes a rootDeviceName only directly in /dev/ or /dev/disk/by-path/'
  - expression: >-
      variables.sets.all(set, !has(set.name) ||
      ('node-' + set.name + '-0').matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$') ||
      variables.stored.exists(old, old.?name.orValue('') == set.name))
    message: "spec.nodes: a set's name becomes part of each BareMetalHost's, so it may have only a-z, 0-9, '-' and '.'"
